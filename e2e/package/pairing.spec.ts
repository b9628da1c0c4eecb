import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../dsh/testing/fixture.ts'
import { succeeded } from '../dsh/testing/machine.ts'
import { bash } from '../dsh/testing/scripted-model.ts'
import { CHECKOUT } from './testing/newcomer.ts'

const { files, version } = JSON.parse(fs.readFileSync(join(CHECKOUT, 'package.json'), 'utf8'))
const OLD_PLUGIN = 'The old plugin is loaded'

/** Puts the built app in a folder, replacing what is there, and makes it the machine's `turnback`. */
function install(machine, name) {
  const folder = join(machine.home, name)
  fs.rmSync(folder, { recursive: true, force: true })
  for (const part of ['package.json', ...files])
    fs.cpSync(join(CHECKOUT, part), join(folder, part), { recursive: true })
  fs.symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'))
  machine.useCommand(join(folder, 'out/main/cli.js'))
  return folder
}

/** The same app with a lower version, other names for its chunks, and a plugin that announces itself. */
function installOld(machine, name) {
  const folder = install(machine, name)
  const main = join(folder, 'out/main')
  for (const path of fs.readdirSync(main, { recursive: true }).filter((each) => each.endsWith('.js'))) {
    const code = fs.readFileSync(join(main, path), 'utf8')
    fs.writeFileSync(join(main, path), code.replaceAll(`"${version}"`, '"0.0.1"').replaceAll('./chunks/', './old/'))
  }
  fs.renameSync(join(main, 'chunks'), join(main, 'old'))
  fs.appendFileSync(join(folder, 'plugin/dist/host.js'), `\nconsole.error('${OLD_PLUGIN}')`)
  return folder
}

function move(machine, folder) {
  const moved = join(machine.home, '新 place')
  fs.renameSync(folder, moved)
  machine.useCommand(join(moved, 'out/main/cli.js'))
}

const headless = (machine, task) => succeeded(machine.dsh('--profile', 'headless', task))

async function expectProtectedTurn({ app, machine, model }, prompt) {
  model.script(prompt, bash(`echo ${prompt} > a.txt`))
  const output = await headless(machine, prompt)
  expect(output).not.toContain('unprotected')
  await expect.poll(async () => (await app.turns()).at(-1)).toMatchObject({ prompt, gap: null, state: 'completed' })
  return output
}

async function expectToBeToldToQuit(running) {
  expect(await running.ended).toEqual({ code: 1, output: expect.stringContaining('run "turnback quit"') })
}

test.describe.configure({ timeout: 600_000 })

test('unpair leaves the profiles as they were, and the sessions open', async ({ app, chat, machine, model, page }) => {
  const profiles = () =>
    ['web', 'headless'].map((name) => {
      const folder = join(machine.dshHome, 'profiles', name)
      const read = (file) => fs.readFileSync(join(folder, file), 'utf8')
      return {
        // pnpm drops a list of dependencies that has become empty.
        manifest: { dependencies: {}, ...JSON.parse(read('package.json')) },
        patch: read('cordis.patch.yml'),
        links: fs.readdirSync(folder, { recursive: true }).filter((path) => path.includes('turnback')),
      }
    })
  // Any plugin command creates the profile.
  for (const name of ['web', 'headless']) await succeeded(machine.dsh('plugin', '--profile', name, 'list'))
  const before = profiles()

  await app.pair()
  await chat.start()
  expect(profiles()).not.toEqual(before)
  await chat.turn('While paired', bash('echo one > a.txt'))
  await expect(chat.row(1)).toHaveAttribute('data-protection', 'protected')
  const snapshots = await app.snapshots()

  await chat.restart(() => succeeded(machine.turnback('unpair')))
  expect(profiles()).toEqual(before)
  for (const name of ['plugin', 'pairing.json'])
    expect(fs.existsSync(join(machine.dshHome, 'turnback', name))).toBe(false)
  expect(await app.snapshots()).toEqual(
    expect.arrayContaining(snapshots.map(({ id }) => expect.objectContaining({ id }))),
  )
  await chat.openSession('Shop work')
  await expect(chat.message('While paired')).toBeVisible()
  await expect(page.locator('[data-turnback-turn]')).toHaveCount(0)
  await chat.turn('After unpairing')
  expect(model.lastConversation()).toEqual(['While paired', 'After unpairing'])
  expect(await headless(machine, 'Headless too')).toBe('Done.\n')
})

test('a moved app is found again once it has been opened', async ({ app, machine, model }) => {
  const folder = install(machine, 'app')
  await app.pair()
  move(machine, folder)
  expect(await headless(machine, 'Meanwhile')).toContain('turn 1 is unprotected')

  await app.serve()
  await app.kill()
  await expectProtectedTurn({ app, machine, model }, 'Moved')
})

test('an app that is moved while it runs is quit and paired again', async ({ app, machine, model }) => {
  const folder = install(machine, 'app')
  await app.pair()
  await expectProtectedTurn({ app, machine, model }, 'Before')
  move(machine, folder)
  await expectToBeToldToQuit(machine.turnback('pair'))

  await succeeded(machine.turnback('quit'))
  await app.pair()
  await expectProtectedTurn({ app, machine, model }, 'After')
  expect(await app.turns()).toHaveLength(2)
})

test('an upgrade brings its plugin along when DSH next starts the app', async ({ app, machine, model }) => {
  installOld(machine, 'app')
  await app.pair()
  install(machine, 'app')
  expect(await expectProtectedTurn({ app, machine, model }, 'First')).toContain(OLD_PLUGIN)
  expect(await expectProtectedTurn({ app, machine, model }, 'Second')).not.toContain(OLD_PLUGIN)
})

test('an app that is upgraded while it runs is quit and paired again', async ({ app, machine, model }) => {
  installOld(machine, 'app')
  await app.pair()
  expect(await expectProtectedTurn({ app, machine, model }, 'Before')).toContain(OLD_PLUGIN)
  install(machine, 'app')
  await expectToBeToldToQuit(machine.turnback('pair'))
  await expectToBeToldToQuit(machine.turnback('unpair'))

  await succeeded(machine.turnback('quit'))
  await app.pair()
  expect(await expectProtectedTurn({ app, machine, model }, 'After')).not.toContain(OLD_PLUGIN)
  expect(await app.call('app/status')).toMatchObject({ version })
  expect(await app.turns()).toHaveLength(2)
})

test.describe('a profile that was linked by hand to an app that has moved', () => {
  test.beforeEach(async ({ machine }) => {
    const folder = install(machine, 'app')
    await succeeded(machine.dsh('plugin', '--profile', 'headless', 'add', join(folder, 'plugin')))
    move(machine, folder)
  })

  test('is repaired by pair', async ({ app, machine, model }) => {
    await app.pair()
    await expectProtectedTurn({ app, machine, model }, 'Repaired')
  })

  test('is cleared by unpair', async ({ machine }) => {
    await succeeded(machine.turnback('unpair'))
    expect(await headless(machine, 'Cleared')).toBe('Done.\n')
  })
})
