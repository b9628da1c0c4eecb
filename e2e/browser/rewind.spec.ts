import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, expectAccessible, fileAction, test, timelineRow } from './testing/fixture.ts'

const ORIGINAL = { 'cart.js': 'sound cart\n', 'notes.md': 'my notes\n' }
const WRECK = { 'cart.js': 'broken cart\n', 'notes.md': null, 'junk/tmp.txt': 'junk\n' }

async function openRewind(page, app, prompt = 'Wreck it') {
  await page.goto(app.address)
  await timelineRow(page, prompt).click()
  await page.getByRole('button', { name: 'Rewind…' }).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByRole('grid', { name: 'Files to change' })).toBeVisible()
  return dialog
}

test.describe('after a turn that wrecked the project', () => {
  test.beforeEach(async ({ project }) => {
    await project.write({ ...ORIGINAL, 'same.txt': 'same\n' })
    await project.turn('Wreck it', WRECK)
  })

  test('with no DSH the files are restored alone, and Undo previews before it takes that back', async ({
    page,
    app,
    project,
  }) => {
    const dialog = await openRewind(page, app)
    await expect(dialog).toContainText('only the files can be restored')
    await expect(dialog.getByRole('radio', { name: 'Files only' })).toBeChecked()
    await expect(dialog.getByRole('radio', { name: 'Files and conversation' })).toBeDisabled()
    await expect(dialog).toContainText('2 to restore · 1 to delete · 1 unchanged · 1 empty folder to remove')
    await dialog.getByRole('row', { name: 'notes.md' }).getByText('notes.md').click()
    await expect(dialog).toContainText('my notes')
    await expectAccessible(page)

    await dialog.getByRole('button', { name: 'Restore files' }).click()
    await expect(dialog).toBeHidden()
    expect(await project.read('cart.js')).toBe('sound cart\n')
    expect(await project.read('notes.md')).toBe('my notes\n')
    expect(await project.read('junk')).toBeNull()
    await expect(timelineRow(page, 'What it replaced is saved')).toContainText('Restored files')

    await page.reload()
    await page.getByRole('region', { name: 'Last write' }).getByRole('button', { name: 'Undo' }).click()
    await expect(dialog.getByRole('row', { name: 'notes.md' })).toContainText('Delete')
    await expect(dialog).not.toContainText('made afterwards')
    expect(await project.read('cart.js')).toBe('sound cart\n')
    await dialog.getByRole('button', { name: 'Undo' }).click()
    await expect(dialog).toBeHidden()
    for (const [path, content] of Object.entries(WRECK)) expect(await project.read(path)).toBe(content)
    await expect(page.getByRole('region', { name: 'Last write' })).toContainText('Undid a change')
    await expect(timelineRow(page, 'Restored files')).toContainText('Undone')
  })

  test('Undo names the edits made since, and can keep them', async ({ page, app, project }) => {
    const dialog = await openRewind(page, app)
    await dialog.getByRole('button', { name: 'Restore files' }).click()
    await expect(dialog).toBeHidden()
    await project.write({ 'notes.md': 'newer notes\n' })
    await page.getByRole('region', { name: 'Last write' }).getByRole('button', { name: 'Undo' }).click()
    await expect(dialog).toContainText('The edits that were made afterwards are kept.')
    await dialog.getByRole('checkbox', { name: 'notes.md' }).check()
    await expect(dialog.getByRole('alert')).toContainText(/edits that were made afterwards\.Changed: notes\.mdKeep/)
    await dialog.getByRole('button', { name: 'Keep these edits' }).click()
    await dialog.getByRole('button', { name: 'Undo' }).click()
    await expect(dialog).toBeHidden()
    expect([await project.read('cart.js'), await project.read('notes.md')]).toEqual(['broken cart\n', 'newer notes\n'])
  })

  test('Cancel changes nothing', async ({ page, app, project }) => {
    const history = await app.call('snapshots/list', { workspace: project.folder })
    const dialog = await openRewind(page, app)
    await dialog.getByRole('button', { name: 'Cancel' }).click()
    await expect(dialog).toBeHidden()
    expect(await project.read('cart.js')).toBe('broken cart\n')
    expect(await app.call('snapshots/list', { workspace: project.folder })).toEqual(history)
  })

  test('an unticked file stays, with its folder, and the counts follow', async ({ page, app, project }) => {
    const dialog = await openRewind(page, app)
    await dialog.getByRole('checkbox', { name: 'All files in the workspace' }).uncheck()
    await expect(dialog.getByRole('button', { name: 'Restore files' })).toBeDisabled()
    await dialog.getByRole('checkbox', { name: 'All files in the workspace' }).check()
    await dialog.getByRole('checkbox', { name: 'junk/tmp.txt' }).uncheck()
    await expect(dialog.getByText('2 to restore · 0 to delete · 1 unchanged', { exact: true })).toBeVisible()
    await dialog.getByRole('button', { name: 'Restore files' }).click()
    await expect(dialog).toBeHidden()
    expect(await project.read('junk/tmp.txt')).toBe('junk\n')
    expect(await project.read('cart.js')).toBe('sound cart\n')
  })

  test('the keyboard alone chooses a turn, unticks a file and confirms', async ({ page, app, project }) => {
    await project.turn('A later turn', { 'same.txt': 'changed\n' })
    await page.goto(app.address)
    const tabTo = (target) =>
      expect(async () => {
        await page.keyboard.press('Tab')
        await expect(target).toBeFocused({ timeout: 50 })
      }).toPass({ intervals: [0], timeout: 30_000 })
    await tabTo(page.getByRole('listbox', { name: 'Timeline' }))
    await page.keyboard.press('ArrowDown')
    await page.keyboard.press('Enter')
    await tabTo(page.getByRole('grid', { name: 'Files to change' }))
    await page.keyboard.press('End')
    await page.keyboard.press('Space')
    await tabTo(page.getByRole('button', { name: 'Restore files' }))
    await page.keyboard.press('Enter')
    await expect(page.getByRole('listbox', { name: 'Timeline' })).toBeFocused()
    expect(await project.read('cart.js')).toBe('sound cart\n')
    expect(await project.read('same.txt')).toBe('changed\n')
  })

  test('one file is restored from the list of changes', async ({ page, app, project }) => {
    await page.goto(app.address)
    await fileAction(page, 'notes.md', 'Restore this file…')
    await page.getByRole('button', { name: 'Restore files' }).click()
    await expect(page.getByRole('region', { name: 'Last write' })).toContainText('1 path changed')
    expect(await project.read('notes.md')).toBe('my notes\n')
    expect(await project.read('cart.js')).toBe('broken cart\n')
  })

  test('a file that keeps changing is named in a new preview and can be left out', async ({ page, app, project }) => {
    const dialog = await openRewind(page, app)
    await project.write({ 'cart.js': 'edited after the preview\n' })
    await dialog.getByRole('button', { name: 'Restore files' }).click()
    await expect(dialog.getByRole('alert').filter({ hasText: 'Changed: cart.js' })).toBeVisible()
    expect(await project.read('notes.md')).toBeNull()

    await dialog.getByRole('button', { name: 'Leave these out' }).click()
    await expect(dialog.getByRole('checkbox', { name: 'cart.js' })).not.toBeChecked()
    await project.write({ 'cart.js': 'and again\n' })
    await dialog.getByRole('button', { name: 'Restore files' }).click()
    await expect(dialog).toBeHidden()
    expect(await project.read('cart.js')).toBe('and again\n')
    expect(await project.read('notes.md')).toBe('my notes\n')
  })

  test('a plan that the app no longer holds is previewed again with the same ticks', async ({ page, app, project }) => {
    const dialog = await openRewind(page, app)
    await dialog.getByRole('checkbox', { name: 'cart.js' }).uncheck()
    await page.route(
      '**/v1/plans/apply',
      (route) => route.continue({ postData: { ...route.request().postDataJSON(), plan: 'forgotten' } }),
      { times: 1 },
    )
    await dialog.getByRole('button', { name: 'Restore files' }).click()
    await expect(dialog.getByRole('alert').filter({ hasText: 'The preview had expired' })).toBeVisible()
    await expect(dialog.getByRole('checkbox', { name: 'cart.js' })).not.toBeChecked()
    expect(await project.read('notes.md')).toBeNull()
  })

  test('confirming again after a lost answer writes only once', async ({ page, app }) => {
    const dialog = await openRewind(page, app)
    await page.route('**/v1/plans/apply', (route) => route.fetch().then(() => route.abort()), { times: 1 })
    await dialog.getByRole('button', { name: 'Restore files' }).click()
    await expect(dialog.getByRole('alert').filter({ hasText: 'may have done this already' })).toBeVisible()
    // The write may have happened, so a tick could no longer keep a file.
    const tick = dialog.locator('input[type=checkbox]:checked').first()
    await expect(tick.uncheck({ force: true })).rejects.toThrow('did not change its state')
    await dialog.getByRole('button', { name: 'Restore files' }).click()
    await expect(dialog).toBeHidden()
    await expect(timelineRow(page, 'What it replaced is saved')).toHaveCount(1)
  })

  test('work under way shows progress, keeps the dialog open and can be asked to stop', async ({ page, app }) => {
    const dialog = await openRewind(page, app)
    const stopped = page.waitForRequest('**/v1/plans/stop')
    // The answer is held back so that the work seems long on any machine.
    await page.route('**/v1/plans/apply', async (route) => {
      const response = await route.fetch()
      await stopped
      await route.fulfill({ response })
    })
    const applied = page.waitForRequest('**/v1/plans/apply')
    await dialog.getByRole('button', { name: 'Restore files' }).click()
    await expect(dialog.getByRole('progressbar')).toBeVisible()
    await page.keyboard.press('Escape')
    await dialog.getByRole('button', { name: 'Stop' }).click()
    expect((await stopped).postDataJSON().plan).toBe((await applied).postDataJSON().plan)
    await expect(dialog).toBeHidden()
  })
})

test('a path outside the workspace is restored only when ticked, and git-ignored files are marked', async ({
  page,
  app,
  project,
  scratch,
}) => {
  const [ticked, unticked] = [join(scratch, 'ticked.conf'), join(scratch, 'unticked.conf')]
  await project.write({ '.gitignore': '.env\n', '.env': 'KEY=1', [ticked]: 'mine', [unticked]: 'mine' })
  await project.turn('Earlier', { '.env': 'KEY=2' })
  const turn = await project.startTurn('Reach outside')
  for (const path of [ticked, unticked]) await turn.preImage(path)
  await project.write({ [ticked]: 'theirs', [unticked]: 'theirs' })
  await turn.end()

  const dialog = await openRewind(page, app, 'Earlier')
  await expect(dialog.getByRole('row', { name: '.env' })).toContainText('Git-ignored')
  await expect(dialog.getByRole('row', { name: ticked })).toContainText(/Outside.*Earliest copy/)
  await expect(dialog.getByRole('checkbox', { name: unticked })).not.toBeChecked()
  await dialog.getByRole('row', { name: ticked }).getByText('Outside', { exact: true }).first().click()
  await expect(dialog).toContainText('This path is not ticked, so it stays as it is')
  await expect(dialog).not.toContainText('after you confirm')
  await dialog.getByRole('button', { name: 'Show what ticking it would do' }).click()
  await expect(dialog).toContainText('mine')
  await expect(dialog).toContainText('Not ticked: this will not be applied')
  await dialog.getByRole('checkbox', { name: ticked }).check()
  await expect(dialog).toContainText('Now → after you confirm')
  await dialog.getByRole('button', { name: 'Restore files' }).click()
  await expect(dialog).toBeHidden()
  expect([await project.read(ticked), await project.read(unticked)]).toEqual(['mine', 'theirs'])
})

test('a path that cannot be restored is named before and after, Retry restores it, and Undo takes back both attempts', async ({
  page,
  app,
  project,
}) => {
  await project.write({ vendor: 'a file\n', 'a.txt': 'one' })
  await project.turn('Wreck it', { vendor: null, 'vendor/.git/HEAD': 'ref', 'a.txt': 'two' })
  const dialog = await openRewind(page, app)
  await expect(dialog.getByRole('list', { name: 'Cannot be restored' })).toContainText('must stay is in the way')
  await dialog.getByRole('button', { name: 'Restore files' }).click()
  await expect(dialog.getByRole('list', { name: 'Failed paths' })).toContainText(/vendor.*must stay is in the way/)
  expect(await project.read('a.txt')).toBe('one')
  await expectAccessible(page)

  await expect(page.locator('[aria-label="Last write"]')).toContainText('Partly done · 1 path changed')

  await project.write({ vendor: null, 'a.txt': 'newer work' })
  await dialog.getByRole('button', { name: 'Retry' }).click()
  await dialog.getByRole('button', { name: 'Restore files' }).click()
  await expect(dialog).toBeHidden()
  expect([await project.read('vendor'), await project.read('a.txt')]).toEqual(['a file\n', 'newer work'])

  await page.reload()
  const bar = page.getByRole('region', { name: 'Last write' })
  await expect(bar).toContainText('2 paths changed')
  await expect(bar).not.toContainText('Partly done')
  await bar.getByRole('button', { name: 'Undo' }).click()
  await dialog.getByRole('checkbox', { name: 'a.txt' }).check()
  await expect(dialog.getByRole('alert').filter({ hasText: 'made afterwards' })).toContainText('a.txt')
  await dialog.getByRole('button', { name: 'Undo' }).click()
  await expect(dialog).toBeHidden()
  expect(await project.read('a.txt')).toBe('two')
  expect((await stat(join(project.folder, 'vendor'))).isDirectory()).toBe(true)
})

test('the preview warns when git’s HEAD has moved', async ({ page, app, project }) => {
  await project.write({ '.git/HEAD': `${'a'.repeat(40)}\n`, ...ORIGINAL })
  await project.turn('Wreck it', { '.git/HEAD': `${'b'.repeat(40)}\n`, ...WRECK })
  const dialog = await openRewind(page, app)
  await expect(dialog.getByRole('alert').filter({ hasText: 'from aaaaaaaa to bbbbbbbb' })).toBeVisible()
})

test('the work of others is listed first', async ({ page, app, project }) => {
  const turn = await project.startTurn('Wreck it', { steps: true })
  await turn.step('touch a b', { 'a.txt': '', 'b.txt': '' })
  await turn.end()
  await project.write({ 'mine.txt': 'by hand\n' })
  const dialog = await openRewind(page, app)
  await expect(dialog.getByRole('row')).toHaveText([/mine\.txt.*Outside DSH/, /a\.txt/, /b\.txt/])
})

test('a restore whose rescue was deleted does not pass for a rewind of the conversation', async ({
  page,
  app,
  project,
}) => {
  await project.write({ 'a.txt': 'one' })
  const workspace = project.folder
  const { id: snapshot } = await app.call('capture', { workspace })
  async function restoreOver(content) {
    await project.write({ 'a.txt': content })
    const plan = await app.call('plans/restore', { workspace, snapshot })
    return app.call('plans/apply', { plan: plan.id, conversation: false })
  }
  await restoreOver('two')
  await restoreOver('three')
  await page.goto(app.address)
  const row = timelineRow(page, 'Restored files').first()
  await row.click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Delete snapshot…' }).click()
  await page.getByRole('button', { name: 'Delete for good' }).click()
  await timelineRow(page, 'Can no longer be undone').click()
  await expect(page.getByText('What changed is not known')).toBeVisible()
  await expect(page.getByRole('region', { name: 'Last write' })).toBeHidden()
})
