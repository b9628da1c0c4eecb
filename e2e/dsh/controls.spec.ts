import { expect, test } from './testing/fixture.ts'
import { bash, hold } from './testing/scripted-model.ts'

const button = (within, name) => within.getByRole('button', { name, exact: true })

test.beforeEach(async ({ app, chat, machine }) => {
  machine.write({ 'a.txt': 'one\n', 'b.txt': 'keep\n' })
  await app.pair()
  await chat.start()
})

test('the dialog chooses what goes back, and the bar undoes it', async ({ app, chat, machine, model, page }) => {
  const { dialog } = chat
  const bar = page.locator('.tb-bar')
  const choose = (name) => dialog.getByRole('radio', { name, exact: true }).check()
  await chat.turn('First', bash('echo two > a.txt'))
  await chat.turn('Second', bash('echo three > a.txt; touch new.txt'))

  await test.step('Escape gives the focus back, and the dialog opens again at once', async () => {
    await chat.preview(2)
    await page.keyboard.press('Escape')
    await expect(chat.composer).toBeFocused()

    const rewind = button(chat.row(2), 'Rewind to before turn 2')
    await rewind.press('Enter')
    await expect(dialog).toBeVisible()
    await page.keyboard.press('Escape')
    await expect(rewind).toBeFocused()

    await chat.preview(2)
    await rewind.evaluate(async (opener) => {
      document.querySelector('.tb-dialog footer .tb-outline').click()
      opener.click()
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))
    })
    await expect(dialog.locator('.tb-primary')).toBeEnabled()
    await button(dialog, 'Cancel').click()
  })

  await test.step("only this session's files, counted without a second plan", async () => {
    await expect.poll(async () => (await app.turns())[1].after).toEqual(expect.any(String))
    machine.write({ 'b.txt': 'by hand\n' })
    const plans = []
    page.on('request', (request) => request.url().endsWith('/turnback/plan') && plans.push(request))
    await chat.preview(2)
    await choose('All changes')
    await expect(dialog).toContainText('2 to restore · 1 to delete')
    await choose('Only this session’s changes')
    await expect(dialog).toContainText('1 to restore · 1 to delete')
    await choose('Files only')
    await button(dialog, 'Restore files only').click()
    await expect(dialog).toContainText('1 restored · 1 deleted')
    expect(plans).toHaveLength(1)
    expect(machine.tree()).toEqual({ 'a.txt': 'two\n', 'b.txt': 'by hand\n' })
    expect(await chat.sessions()).toHaveLength(1)
    await button(dialog, 'Undo…').click()
    await button(dialog, 'Undo').click()
    await button(dialog, 'Close').click()
  })
  const latest = { 'a.txt': 'three\n', 'b.txt': 'by hand\n', 'new.txt': '' }
  expect(machine.tree()).toEqual(latest)

  async function undo() {
    await button(bar, 'Undo rewind').click()
    await button(dialog, 'Undo').click()
    await expect(dialog).toBeHidden()
    await expect(chat.message('Second')).toBeVisible()
    await expect(bar).toBeHidden()
    expect(machine.tree()).toEqual(latest)
  }

  await test.step('only the conversation', async () => {
    await chat.preview(2)
    await choose('Conversation only')
    await button(dialog, 'Rewind conversation only').click()
    await expect(chat.composer).toHaveValue('Second')
    expect(machine.tree()).toEqual(latest)
    await undo()
  })

  await test.step('the blank screen after turn 1', async () => {
    await chat.rewind(1)
    await expect(chat.composer).toHaveValue('First')
    expect(machine.tree()).toEqual({ 'a.txt': 'one\n', 'b.txt': 'by hand\n' })
    await undo()
  })

  await test.step('an edited prompt outlives a reload but not Cancel, and is sent into the branch', async () => {
    const edited = 'Second, <b>改</b>\nin two lines'
    const box = dialog.getByRole('textbox', { name: 'Prompt to send' })
    model.script(edited, bash('echo edited > a.txt'))
    await button(chat.row(2), 'Edit and retry').click()
    await expect(box).toHaveValue('Second')
    await page.keyboard.type('!')
    await expect(box).toHaveValue('Second!')
    await box.fill(' ')
    await expect(button(dialog, 'Rewind and send')).toBeDisabled()
    await box.fill(edited)
    await button(dialog, 'Cancel').click()
    await button(chat.row(2), 'Edit and retry').click()
    await expect(box).toHaveValue('Second')
    await box.fill(edited)
    await page.reload()
    await button(chat.row(2), 'Edit and retry').click()
    await expect(box).toHaveValue(edited)
    await button(dialog, 'Rewind and send').click()
    await expect.poll(model.lastConversation).toEqual(['First', edited])
    await chat.idle()
    await expect(dialog).toBeHidden()
    await expect(chat.composer).toHaveValue('')
    expect(machine.tree()).toEqual({ 'a.txt': 'edited\n', 'b.txt': 'by hand\n' })
  })

  await test.step('undoing a rewind of a turn that the branch lacks goes back to the branch', async () => {
    const inBranch = machine.tree()
    await chat.openSession('Shop work')
    await expect(chat.message('Second')).toBeVisible()
    await chat.preview(2)
    await choose('All changes')
    await chat.confirm()
    await expect(chat.composer).toHaveValue('Second')
    expect(machine.read('a.txt')).toBe('two\n')
    await button(bar, 'Undo rewind').click()
    await button(dialog, 'Undo').click()
    await expect(page.getByText('in two lines').first()).toBeVisible()
    expect(machine.tree()).toEqual(inBranch)
  })

  await test.step('after a restart of both', async () => {
    await chat.restart(app.kill)
    await chat.openSession('↶3 Shop work')
    await undo()
  })
})

test('Revert takes back one turn, leaves a conflict out and can be undone', async ({ app, chat, machine, page }) => {
  const { dialog } = chat
  const file = (path) => dialog.getByRole('listitem').filter({ hasText: path })
  machine.write({ 'list.txt': '1\n2\n3\n4\n5\n' })
  await chat.turn('First', bash('sed -i s/1/agent/ list.txt; echo two > a.txt; touch new.txt'))
  await chat.turn('Second', bash('echo three > a.txt'))
  await expect.poll(async () => (await app.turns())[1].after).toEqual(expect.any(String))
  machine.write({ 'list.txt': 'agent\n2\n3\n4\nby hand\n' })
  const before = machine.tree()

  await test.step("a rewind names its authors, and warns while it takes back others' work", async () => {
    await chat.preview(1)
    await expect(dialog.getByRole('listitem').first()).toContainText(/list\.txt.*outside DSH/)
    await expect(file('a.txt')).toContainText('this session')
    await expect(dialog.getByRole('radio', { name: 'Only this session’s changes' })).toBeChecked()
    await dialog.getByRole('radio', { name: 'All changes' }).check()
    await expect(dialog.getByRole('alert')).toContainText('from outside this session')
    await dialog.getByRole('radio', { name: 'Only this session’s changes' }).check()
    await expect(dialog.getByRole('alert')).toBeHidden()
    await button(dialog, 'Cancel').click()
  })

  const answer = page.waitForResponse('**/turnback/plan')
  await button(chat.row(1), 'Revert').click()
  expect(await (await answer).text()).not.toContain('three')
  await expect(file('a.txt')).toContainText('Conflict')
  await expect(file('list.txt')).not.toContainText('outside DSH')
  await expect(button(dialog, 'Revert')).toBeDisabled()
  await button(dialog, 'Open in Turnback').click()
  await expect(dialog).toContainText('No window is open')
  await button(dialog, 'Leave them out').click()
  await expect(dialog).toContainText('1 to restore · 1 to delete')
  await button(dialog, 'Revert').click()
  await expect(dialog).toContainText('Turn 1 is reverted in part')
  await expect(dialog).toContainText('Left as they are (1)')
  expect(machine.tree()).toEqual({ 'a.txt': 'three\n', 'b.txt': 'keep\n', 'list.txt': '1\n2\n3\n4\nby hand\n' })
  expect(await chat.sessions()).toHaveLength(1)

  await button(dialog, 'Undo…').click()
  await button(dialog, 'Undo').click()
  await button(dialog, 'Close').click()
  expect(machine.tree()).toEqual(before)
})

test('the header lists, takes, restores and deletes snapshots', async ({ app, chat, machine, model, page }) => {
  const { dialog } = chat
  const entry = (text) => dialog.getByRole('listitem').filter({ hasText: text })
  await chat.turn('First', bash('echo two > a.txt'))
  await button(page, 'Snapshots').click()
  await expect(entry('Turn 1 · First')).toBeVisible()
  await expect(dialog).toContainText(/Connected · .+ used/)
  await dialog.getByRole('textbox').fill('<i>好</i> state')
  await page.keyboard.press('Enter')
  await expect(entry('Manual · <i>好</i> state')).toBeVisible()

  await button(dialog, 'Clean up…').click()
  await expect(dialog).toContainText('in all workspaces: 0')
  await button(dialog, 'Clean up').click()
  await expect(dialog).toContainText('Freed')
  await button(dialog, 'Back to snapshots').click()
  await button(dialog, 'Open in Turnback').click()
  await expect(dialog).toContainText('No window is open')

  machine.write({ 'a.txt': 'later\n' })
  await button(entry('Manual'), 'Restore…').click()
  await expect(dialog).toContainText('are kept')
  await dialog.getByRole('checkbox', { name: 'a.txt outside DSH' }).check()
  await button(dialog, 'Restore').click()
  await expect(dialog).toContainText('1 restored')
  expect(machine.read('a.txt')).toBe('two\n')
  await button(dialog, 'Close').click()

  await test.step('a rescue brings back what that restore replaced', async () => {
    await button(page, 'Snapshots').click()
    await dialog.getByText('Rescues (1)').click()
    await button(entry('Before a restore'), 'Restore…').click()
    await button(dialog, 'Restore').click()
    await expect(dialog).toContainText('1 restored')
    expect(machine.read('a.txt')).toBe('later\n')
    await button(dialog, 'Close').click()
  })

  await test.step('once a turn has followed a manual snapshot, the conversation goes back with it', async () => {
    await chat.turn('Second', bash('echo three > a.txt'))
    await button(page, 'Snapshots').click()
    await dialog.getByText('Protected turns per session').click()
    await expect(entry('This session')).toContainText('2 turns')
    await expect(dialog).toContainText('keeps its newest 200')
    await button(entry('Manual'), 'Rewind…').click()
    await expect(dialog).toHaveAccessibleName('Rewind to this snapshot, before turn 2')
    await dialog.getByRole('radio', { name: 'All changes' }).check()
    await chat.confirm()
    await expect(chat.composer).toHaveValue('Second')
    // The turn's own snapshot has "later".
    expect(machine.read('a.txt')).toBe('two\n')
    await chat.turn('Instead')
    expect(model.lastConversation()).toEqual(['First', 'Instead'])
  })

  await button(page, 'Snapshots').click()
  await button(entry('Turn 1'), 'Delete…').click()
  await button(dialog, 'Cancel').click()
  await expect(button(dialog, 'Delete')).toBeHidden()
  await button(entry('Turn 1'), 'Delete…').click()
  await expect(dialog).toContainText('7 more days')
  await button(dialog, 'Delete').click()
  await expect(entry('Turn 1')).toBeHidden()
  await button(dialog, 'Close').click()
  await expect(chat.row(1)).toContainText('its snapshot was deleted')
  const [{ before }] = await app.turns()
  expect((await app.snapshots()).map(({ id }) => id)).toContain(before)
})

test('a prompt is kept, not sent, when a file cannot be restored', async ({ chat, model }) => {
  const { dialog } = chat
  await chat.turn('Block it', bash('rm b.txt; mkdir -p b.txt/.git'))
  model.script('Again')
  await button(chat.row(1), 'Edit and retry').click()
  await dialog.getByRole('textbox').fill('Again')
  await button(dialog, 'Rewind and send').click()
  await expect(dialog.getByRole('list', { name: 'Not restored (1)' })).toContainText('b.txt')
  await expect(dialog).toContainText('Your prompt was not sent')
  await button(dialog, 'Close').click()
  await expect(chat.composer).toHaveValue('Again')
  expect(model.lastConversation()).toEqual(['Block it'])
})

test('a bare /rewind picks a turn, and one click stops the agent and rewinds', async ({ chat, machine, page }) => {
  await chat.turn('First', bash('echo two > a.txt'))
  const thinking = hold()
  await chat.send('Run on', bash('echo three > a.txt'), thinking.step)
  await thinking.reached
  const option = page.getByRole('option', { name: /Run on/ })
  async function openPicker() {
    await chat.composer.fill('/rewind')
    await chat.composer.press('Enter')
    await expect(option).toBeVisible()
  }
  await openPicker()
  await page.keyboard.press('Escape')
  await expect(chat.composer).toBeFocused()
  await openPicker()
  await page.keyboard.press('Enter')
  await expect(chat.dialog).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(chat.composer).toBeFocused()
  await openPicker()
  await option.click()
  await button(chat.dialog, 'Stop everything and rewind').click()
  await expect(chat.dialog).toBeHidden()
  await expect(chat.composer).toHaveValue('Run on')
  await chat.idle()
  expect(machine.read('a.txt')).toBe('two\n')

  async function cards() {
    const logs = await Promise.all(
      (await chat.sessions()).map(({ sessionId }) => chat.api('session.history', { sessionId })),
    )
    return JSON.stringify(logs).split('"name":"rewind"').length - 1
  }
  expect(await cards()).toBe(0)
  await chat.composer.fill('')
  await chat.composer.pressSequentially('/rewind status')
  await chat.composer.press('Enter')
  await expect.poll(cards).toBe(1)
})
