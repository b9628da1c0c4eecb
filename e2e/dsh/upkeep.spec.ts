import { readdirSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { AxeBuilder } from '@axe-core/playwright'
import { controlChat } from './testing/chat.ts'
import { expect, test } from './testing/fixture.ts'
import { succeeded } from './testing/machine.ts'
import { bash, hold } from './testing/scripted-model.ts'

/** A restore deletes before it writes, so a kill at `a.txt` finds `new.txt` gone and `a.txt` not yet back. */
const WRECK = bash('echo two > a.txt; touch new.txt')
const settingsOf = (page) => page.locator('.tb-settings')
const interrupted = async (app) => (await app.call('recovery/list')).interrupted

function deleteLog(machine, session) {
  const logs = join(machine.dshHome, 'sessions')
  const folder = readdirSync(logs, { recursive: true }).find((path) => basename(path) === session)
  rmSync(join(logs, folder), { recursive: true })
}

async function signIn(app, address) {
  const { token } = await app.call('sign-in', {}, address.split('#code=')[1])
  return (route, input = {}) => app.call(route, input, token)
}

async function startSession(chat, machine, prompt) {
  const { sessionId } = await chat.api('session.create', { cwd: machine.project })
  await chat.api('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text: prompt }] })
  return sessionId
}

async function expectAccessible(page, part) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme })
    await expect(page.locator('body[data-ds-dark-theme]')).toHaveCount(Number(colorScheme === 'dark'))
    const { violations } = await new AxeBuilder({ page }).include(part).analyze()
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([])
  }
}

test.beforeEach(async ({ app, machine }) => {
  machine.write({ 'a.txt': 'one\n', 'b.txt': 'keep\n' })
  await app.pair()
})

test.describe('when the app is killed in the middle of a rewind', () => {
  test.beforeEach(async ({ app, chat, machine }) => {
    await app.serve({ dyingAt: 'a.txt' })
    await chat.start()
    await chat.turn('First')
    await chat.turn('Wreck it', WRECK)
    await expect.poll(app.turns).toMatchObject([{}, { state: 'completed' }])
    await chat.preview(2)
    await chat.confirm()
    await expect(chat.dialog.getByRole('alert')).toContainText('Turnback stopped part-way', { timeout: 60_000 })
    await expect(chat.dialog).toContainText('Finish the interrupted rewind')
    expect(machine.tree()).toEqual({ 'a.txt': 'two\n', 'b.txt': 'keep\n' })
  })

  test('the settings finish it, for a session that is not open, in the one branch', async ({
    app,
    chat,
    machine,
    page,
  }) => {
    const [{ id, rewound }] = await interrupted(app)
    await chat.restart()
    await chat.openSettings()
    const entry = settingsOf(page).getByRole('listitem')
    await expect(entry).toContainText('Rewind to before turn 2')
    await expect(entry).toContainText(machine.project)
    await expectAccessible(page, '.tb-settings')
    await entry.getByRole('button', { name: 'Finish' }).click()
    await expect(chat.dialog.getByRole('checkbox')).toHaveAccessibleName('a.txt Restore')
    await expectAccessible(page, '.tb-dialog')
    await page.keyboard.press('Escape')
    await expect(entry.getByRole('button', { name: 'Finish' })).toBeFocused()
    expect(machine.read('a.txt')).toBe('two\n')

    await page.keyboard.press('Enter')
    await chat.dialog.getByRole('button', { name: 'Finish' }).click()
    await expect(chat.dialog).toContainText('The rewind is finished')
    expect(machine.tree()).toEqual({ 'a.txt': 'one\n', 'b.txt': 'keep\n' })
    await chat.dialog.getByRole('button', { name: 'Close' }).click()
    await expect(settingsOf(page)).toContainText('None.')
    await expect(chat.composer).toHaveValue('Wreck it')
    expect(new Set((await app.sessions()).map((each) => each.id))).toEqual(new Set([rewound.session, rewound.branch]))

    for (const [input, code] of [
      [{ restore: id, action: 'rollback' }, 'nothing-to-recover'],
      [{ workspace: machine.project, action: 'rollback' }, 'bad-request'],
      [{ restore: id, action: 'erase' }, 'bad-request'],
    ]) {
      expect(await chat.plugin('recover', input)).toMatchObject({ ok: false, refusal: { code } })
    }
  })

  test('the settings roll it back, and what was typed since can be had again', async ({ app, chat, machine, page }) => {
    await chat.dialog.getByRole('button', { name: 'Cancel' }).click()
    machine.write({ 'a.txt': 'typed since\n', 'b.txt': 'not in the restore\n' })
    await chat.openSettings()
    await settingsOf(page).getByRole('button', { name: 'Roll back' }).click()
    await expect(chat.dialog).toContainText('2 to restore · 0 to delete')
    await chat.confirm()
    await expect(chat.dialog).toContainText('The rewind is rolled back')
    expect(machine.tree()).toEqual({ 'a.txt': 'two\n', 'b.txt': 'not in the restore\n', 'new.txt': '' })
    expect(await interrupted(app)).toEqual([])
    const rescue = (await app.snapshots()).findLast(({ kind }) => kind === 'rescue')
    await succeeded(machine.turnback('restore', rescue.id, 'a.txt', '--yes'))
    expect(machine.read('a.txt')).toBe('typed since\n')
  })

  test('its branch says that it is unfinished, and offers to finish it', async ({ chat, page }) => {
    await chat.dialog.getByRole('button', { name: 'Cancel' }).click()
    await chat.openSession(/^↶1/)
    const bar = page.locator('.tb-bar')
    await expect(bar).toContainText('The rewind to before turn 2 is unfinished')
    await bar.getByRole('button', { name: 'Finish…' }).click()
    await chat.confirm()
    await chat.dialog.getByRole('button', { name: 'Close' }).click()
    await expect(bar).toContainText('Rewound to before turn 2')
  })

  test('its files can be finished after its sessions were deleted', async ({ app, chat, machine, page }) => {
    const [{ rewound }] = await interrupted(app)
    await chat.restart(() => [rewound.session, rewound.branch].forEach((session) => deleteLog(machine, session)))
    await chat.openSettings()
    await settingsOf(page).getByRole('button', { name: 'Finish' }).click()
    await chat.confirm()
    await expect(chat.dialog).toContainText('The rewind is finished')
    await expect(chat.dialog.getByRole('alert')).toBeHidden()
    expect(machine.tree()).toEqual({ 'a.txt': 'one\n', 'b.txt': 'keep\n' })
  })
})

test('only a session that a running DSH no longer has is an orphan', async ({ app, chat, machine, model, page }) => {
  const owner = await signIn(app, await app.serve())
  await chat.start()
  const sessions = []
  for (const prompt of ['Deleted', 'Archived', 'Kept']) {
    model.script(prompt, bash(`echo ${prompt} > a.txt`))
    sessions.push(await startSession(chat, machine, prompt))
    await expect.poll(app.turns).toMatchObject(sessions.map(() => ({ state: 'completed' })))
  }
  const [deleted, archived, kept] = sessions
  const [deletedTurn, ...livingTurns] = await app.turns()
  await chat.api('workspace.archiveSession', { sessionId: archived })
  expect(await owner('cleanup/orphans')).toMatchObject({ sessions: [], snapshots: [], unreachable: [] })

  await chat.restart(async () => {
    deleteLog(machine, deleted)
    expect(await owner('cleanup/orphans')).toMatchObject({
      sessions: [],
      snapshots: [],
      unreachable: [machine.dshHome],
    })
  })
  await expect.poll(() => owner('cleanup/orphans')).toMatchObject({ unreachable: [] })

  await test.step("DSH's own clean-up only hides its snapshots, and no others", async () => {
    const all = await app.snapshots()
    const living = livingTurns.map(({ before }) => before)
    expect(await chat.plugin('hide-orphans', { snapshots: living })).toEqual({ ok: true, value: { hidden: 0 } })
    expect(await chat.plugin('hide-orphans', { snapshots: 'all' })).toMatchObject({ refusal: { code: 'bad-request' } })
    await chat.openSettings()
    const settings = settingsOf(page)
    await settings.getByRole('button', { name: 'Clean up…' }).click()
    await expect(settings.getByRole('listitem')).toHaveText([/1 snapshot$/])
    await expectAccessible(page, '.tb-settings')
    await settings.getByRole('button', { name: 'Delete their snapshots' }).click()
    await expect(settings).toContainText('Snapshots deleted: 1. Their space returns after 7 days.')
    await settings.getByRole('button', { name: 'Clean up', exact: true }).click()
    await expect(settings).toContainText('Snapshots removed: 0.')
    expect(await app.snapshots()).toEqual(
      all.map((each) => (each.id === deletedTurn.before ? { ...each, hiddenAt: expect.any(Number) } : each)),
    )
    expect(await chat.plugin('orphans', {})).toMatchObject({ value: { sessions: [] } })
  })

  const preview = await owner('cleanup/orphans')
  expect(preview.sessions).toMatchObject([{ id: deleted }])
  expect(preview.snapshots).toContainEqual(expect.objectContaining({ id: deletedTurn.before, reason: 'orphan' }))

  await owner('cleanup/apply', { preview: preview.id })
  expect(await app.turns()).toEqual(livingTurns)
  for (const sessionId of [archived, kept])
    expect(JSON.stringify(await chat.api('session.history', { sessionId }))).toContain('> a.txt')
  await succeeded(machine.turnback('restore', livingTurns[0].before, '--yes'))
  expect(machine.read('a.txt')).toBe('Deleted\n')
})

test('two DSH processes share a folder, and a repeated confirmation rewinds once', async ({
  app,
  chat,
  machine,
  model,
  page,
}) => {
  await chat.start()
  await chat.turn('Mine', WRECK)
  await expect.poll(app.turns).toMatchObject([{ state: 'completed' }])
  const other = controlChat(machine, model, page)
  await other.boot()
  const thinking = hold()
  model.script('Theirs', bash('echo theirs > b.txt'), thinking.step)
  const theirs = await startSession(other, machine, 'Theirs')
  await thinking.reached
  await chat.preview(1)
  await chat.dialog.getByRole('radio', { name: 'All changes' }).check()
  await expect(chat.dialog.getByRole('alert')).toContainText(['An agent is still working', 'This takes back changes'])
  await expect(chat.dialog.getByRole('button', { name: 'Stop everything and rewind' })).toBeEnabled()
  await chat.dialog.getByRole('button', { name: 'Cancel' }).click()
  const beforeRewind = { 'a.txt': 'two\n', 'b.txt': 'theirs\n', 'new.txt': '' }
  expect(machine.tree()).toEqual(beforeRewind)
  thinking.release()
  await other.idle()
  await expect.poll(app.turns).toMatchObject([{ gap: null }, { session: theirs, state: 'completed', gap: null }])

  // The first answer is lost on its way to the page, so the user confirms again.
  await chat.preview(1)
  await chat.dialog.getByRole('radio', { name: 'All changes' }).check()
  let confirmation
  await page.route(
    '**/turnback/apply',
    async (route) => {
      confirmation = route.request().postDataJSON().payload
      await route.fetch()
      await route.abort()
    },
    { times: 1 },
  )
  await chat.confirm()
  await expect(chat.dialog.getByRole('alert')).toContainText(['may have done this already'])
  await expect(chat.dialog.getByRole('checkbox').first()).toBeDisabled()
  expect(machine.tree()).toEqual({ 'a.txt': 'one\n', 'b.txt': 'keep\n' })
  machine.write({ 'a.txt': 'typed since\n' })
  await chat.confirm()
  await expect(chat.dialog).toBeHidden()
  await expect(chat.composer).toHaveValue('Mine')
  const repeats = await Promise.all([chat.plugin('apply', confirmation), chat.plugin('apply', confirmation)])
  expect(repeats[0]).toMatchObject({ ok: true, value: { restored: ['a.txt', 'b.txt'], deleted: ['new.txt'] } })
  expect(repeats[1]).toEqual(repeats[0])
  expect(machine.read('a.txt')).toBe('typed since\n')
  expect((await app.sessions()).filter(({ parent }) => parent)).toHaveLength(1)
  expect((await app.snapshots()).filter(({ kind }) => kind === 'rescue')).toHaveLength(1)

  const { value: plan } = await other.plugin('plan', { session: theirs, turn: 1 })
  const choice = { plan: plan.id, unticked: [], outside: [] }
  const [first, second] = await Promise.all([other.plugin('apply', choice), other.plugin('apply', choice)])
  expect(first).toMatchObject({ ok: true, value: { open: { prompt: 'Theirs' } } })
  expect(second).toEqual(first)
  expect(machine.tree()).toEqual({ ...beforeRewind, 'b.txt': 'keep\n' })
  expect((await app.sessions()).filter(({ parent }) => parent)).toHaveLength(2)
})
