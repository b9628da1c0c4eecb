import { join } from 'node:path'
import { expect, test } from './testing/fixture.ts'
import { succeeded } from './testing/machine.ts'
import { bash, hold, read, subagent, write } from './testing/scripted-model.ts'

test.beforeEach(async ({ app, machine }) => {
  machine.write({ 'a.txt': 'one\n' })
  await app.pair()
})

test('after Quit a turn goes on unprotected, and both sides say so', async ({ app, chat, machine, page }) => {
  await chat.start()
  await chat.turn('Protected', bash('echo two > a.txt'))
  await expect.poll(app.turns).toMatchObject([{ state: 'completed' }])
  await app.quit()
  await chat.turn('Unprotected', bash('echo three > a.txt'))
  await expect(chat.row(2)).toContainText('Unprotected: Turnback had been quit')

  await test.step('in a narrow page the warning keeps the width of its row', async () => {
    const wide = page.viewportSize()
    const edges = (locator) => locator.evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()))
    await page.setViewportSize({ width: 420, height: 800 })
    // DSH's sidebar slides shut, and everything moves meanwhile.
    await expect(async () => {
      const [row, warning] = [await chat.row(2).boundingBox(), await chat.row(2).getByRole('status').boundingBox()]
      expect(row.width).toBeLessThan(420)
      expect(warning.width).toBeGreaterThan(row.width * 0.7)
      const [first] = await edges(chat.row(1))
      for (const { left } of await edges(chat.row(1).getByRole('button')))
        expect(left).toBeGreaterThanOrEqual(first.left)
      const [[review], [log]] = [
        await edges(page.locator('.tb-review')),
        await edges(page.getByRole('button', { name: 'Session log' })),
      ]
      expect(review.right).toBeLessThanOrEqual(log.left)
    }).toPass({ timeout: 20_000 })
    await page.setViewportSize(wide)
  })

  await chat.restart()
  await chat.openSession('Shop work')
  await expect(chat.row(2)).toContainText('Unprotected: Turnback had been quit')
  await expect(chat.row(1)).toHaveAttribute('data-protection', 'protected')
  await chat
    .row(1)
    .getByRole('button', { name: /Rewind|回退/ })
    .click()
  await expect(chat.dialog.getByRole('alert')).toContainText('Turnback was quit')
  expect(await app.isUp()).toBe(false)

  await app.serve()
  await expect(chat.dialog).toContainText('a.txt')
  await expect(chat.dialog).not.toContainText('Turnback was quit')
  await chat.dialog.getByRole('button', { name: 'Cancel' }).click()
  await expect.poll(app.turns).toMatchObject([
    { prompt: 'Protected', gap: null },
    { prompt: 'Unprotected', state: 'completed', before: null, after: null, gap: { reason: 'app-unreachable' } },
  ])
  await chat.preview(2)
  await chat.dialog.getByRole('button', { name: 'Rewind conversation only' }).click()
  await expect(chat.composer).toHaveValue('Unprotected')
  expect(machine.read('a.txt')).toBe('three\n')
})

test('a turn that loses something says so in its row as soon as it ends', async ({ chat, page }) => {
  await chat.start()
  await chat.turn('Prepare', bash('git init -q; truncate -s 2G video.mov'))
  await chat.turn('Tidy up', bash('rm -rf .git video.mov'))
  await expect(chat.row(2).getByRole('status').locator('p')).toHaveText([
    'video.mov (over the size limit) is gone, and was not protected. Turnback cannot undo that.',
    'The repository .git is gone. Turnback can bring it back.',
  ])
  await expect(chat.row(1).getByRole('status')).toHaveCount(0)
  await expect(page.locator('.tb-loss-bar')).toContainText(/video\.mov .* is gone/)
})

test('a hung app makes the turn late, and its late snapshot does not count', async ({ app, chat, machine }) => {
  await chat.start()
  await chat.turn('Protected')
  await expect.poll(app.turns).toMatchObject([{ state: 'completed' }])
  app.changePairing({ turnWaitMs: 1000 })
  app.hang()
  await chat.turn('Late', write('new.txt', 'new'))
  expect(machine.read('new.txt')).toBe('new')
  await expect(chat.row(2)).toContainText('Unprotected: the snapshot was not ready in time')
  app.resume()
  await expect.poll(app.turns).toMatchObject([{}, { state: 'completed', before: null, gap: { reason: 'late' } }])
})

test('an app that hangs during a turn is waited for once, and no later state stands in', async ({
  app,
  chat,
  machine,
}) => {
  const files = ['x', 'y', 'z'].map((name) => `node_modules/${name}.js`)
  machine.write(Object.fromEntries(files.map((file) => [file, 'original'])))
  await chat.start()
  const first = hold(write(files[0], 'patched'))
  const second = hold(write(files[1], 'patched'))
  await chat.send(
    'Patch',
    ...files.map(read),
    first.step,
    second.step,
    write(files[2], 'patched'),
    write(files[0], 'again'),
  )
  await first.reached
  await expect(chat.row(1)).toHaveAttribute('data-protection', 'protected')
  app.changePairing({ turnWaitMs: 1000 })
  app.hang()
  first.release()
  await second.reached
  // One more wait would now outlast the test.
  app.changePairing({ turnWaitMs: 600_000 })
  second.release()
  await chat.idle()
  expect(files.map(machine.read)).toEqual(['again', 'patched', 'patched'])
  await expect(chat.row(1)).toContainText('Partly protected')

  app.resume()
  await expect.poll(app.turns).toMatchObject([{ state: 'completed', gap: null, after: null }])
  const [{ session }] = await app.turns()
  expect((await app.call('plans/rewind', { session, turn: 1 })).items).toEqual([])
  const status = await chat.api('commands/execute', { args: { agentId: session, line: '/rewind status', images: [] } })
  expect(status.result.text).toContain('Only partly protected: 1')
})

test('the end of a turn that a hung app reads late gets no snapshot', async ({ app, chat, machine }) => {
  await chat.start()
  const closing = hold()
  await chat.send('Work', bash('echo two > a.txt'), closing.step)
  await closing.reached
  app.changePairing({ turnWaitMs: 500 })
  app.hang()
  closing.release()
  await chat.idle()
  await chat.turn('Later work', bash('echo three > a.txt'))
  app.resume()
  await expect.poll(app.turns).toMatchObject([{ state: 'completed', after: null }, { gap: { reason: 'late' } }])
  await chat.rewind(1)
  expect(machine.read('a.txt')).toBe('one\n')
})

test('a hung app holds back writes, but not the model, its reading, its note or Stop', async ({
  app,
  chat,
  machine,
  model,
  page,
}) => {
  machine.write({ 'b.txt': 'b\n' })
  await chat.start()
  await chat.turn('First', bash('echo two > a.txt'))
  await expect.poll(app.turns).toMatchObject([{ state: 'completed' }])
  await succeeded(machine.turnback('restore', (await app.turns())[0].before, '--yes'))
  // A wait for the app would now outlast the test.
  app.changePairing({ turnWaitMs: 600_000 })

  async function askWhileHung(turn, prompt, reached, ...steps) {
    app.hang()
    const atStart = machine.tree()
    await chat.send(prompt, ...steps)
    await reached
    await expect(chat.row(turn)).toContainText('Taking a snapshot')
    // Long enough for a call that is not held to have run.
    await page.waitForTimeout(1000)
    expect(machine.tree()).toEqual(atStart)
    return atStart
  }
  async function savesThenRemoves(turn, atStart, path) {
    app.resume()
    await chat.idle()
    expect(machine.tree()).toEqual({ ...atStart, [path]: undefined })
    await expect.poll(async () => (await app.turns())[turn - 1]).toMatchObject({ state: 'completed', gap: null })
    const { before } = (await app.turns())[turn - 1]
    expect(await succeeded(machine.turnback('show', `${before}:${path}`))).toBe(atStart[path])
  }

  await test.step('the agent', async () => {
    machine.write({ 'only.txt': 'never saved before\n' })
    let firstRequest
    const look = (texts) => ((firstRequest = texts.join()), read('a.txt'))
    const remove = hold(bash('rm only.txt'))
    remove.release()
    const atStart = await askWhileHung(2, 'Remove it', remove.reached, look, remove.step)
    expect(firstRequest).toContain('- modified "a.txt"')
    await savesThenRemoves(2, atStart, 'only.txt')
  })

  await test.step('a subagent', async () => {
    const remove = hold(bash('rm b.txt'))
    remove.release()
    model.script('Help out', remove.step)
    await savesThenRemoves(3, await askWhileHung(3, 'Delegate', remove.reached, subagent('Help out')), 'b.txt')
  })

  await test.step('Stop drops the held call, and Rewind brings the prompt back', async () => {
    const remove = hold(bash('rm a.txt'))
    remove.release()
    const atStart = await askWhileHung(4, 'Never done', remove.reached, remove.step)
    await page.getByRole('button', { name: /Stop/ }).click()
    await chat.idle()
    app.resume()
    await expect.poll(app.turns).toMatchObject([{}, {}, {}, { prompt: 'Never done', state: 'stopped', gap: null }])
    expect(machine.tree()).toEqual(atStart)
    await chat.rewind(4)
    await expect(chat.composer).toHaveValue('Never done')
  })
})

test('an app that cannot start is not waited for, nor started for every turn', async ({ app, chat, machine }) => {
  const attempts = join(machine.home, 'attempts')
  const launch = { command: '/bin/sh', args: ['-c', 'printf x >> "$0"; exit 1', attempts], env: {} }
  app.changePairing({ launch, turnWaitMs: 600_000 })
  await chat.start()
  const prompts = ['One', 'Two', 'Three', 'Four', 'Five', 'Six']
  for (const prompt of prompts) await chat.turn(prompt)
  await expect(chat.row(6)).toContainText('Unprotected: Turnback could not be started')
  expect(machine.read(attempts).length).toBeLessThan(prompts.length)
})

test('a capture that fails names its cause on the turn', async ({ app, chat, machine }) => {
  machine.write({ '.turnbackignore': Buffer.from('\ufeffsecret\n', 'utf16le') })
  await chat.start()
  await chat.turn('Go on', bash('echo two > a.txt'))
  expect(machine.read('a.txt')).toBe('two\n')
  await expect(chat.row(1)).toContainText(/Unprotected: the snapshot failed.*\.turnbackignore/)
  await expect.poll(app.turns).toMatchObject([{ state: 'completed', gap: { reason: 'capture-failed' } }])
})

test('a turn during which DSH was killed keeps its snapshot and ends as interrupted', async ({
  app,
  chat,
  machine,
  page,
}) => {
  await chat.start()
  const thinking = hold()
  await chat.send('Cut short', bash('echo two > a.txt'), thinking.step)
  await thinking.reached
  await chat.restart(undefined, 'SIGKILL')
  await expect.poll(app.turns).toMatchObject([{ state: 'interrupted', gap: null }])
  // After a kill DSH may list the session without its title.
  await page.locator('[role=treeitem]:not([aria-expanded])').filter({ hasNotText: 'New Session' }).click()
  await chat.rewind(1)
  expect(machine.read('a.txt')).toBe('one\n')
})
