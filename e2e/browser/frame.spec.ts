import { expect, expectAccessible, test, timelineRow } from './testing/fixture.ts'

const DAY_MS = 86_400_000

test('side panes collapse by key and button, and by themselves in a small window', async ({ page, app, project }) => {
  await project.turn('First', { 'a.txt': 'one' })
  await page.setViewportSize({ width: 1280, height: 800 })
  await page.goto(app.address)
  const sessions = page.getByRole('listbox', { name: 'Sessions' })
  const pane = page.getByRole('region', { name: 'Changes', exact: true })
  const widthOfPane = async () => (await pane.boundingBox())!.width
  await timelineRow(page, 'First').click()
  expect(await widthOfPane()).toBeGreaterThan(730)
  expect((await pane.locator('header').first().boundingBox())!.height).toBeLessThan(56)

  await page.keyboard.press('[')
  await expect(sessions).toBeHidden()
  await page.keyboard.press(']')
  await expect.poll(widthOfPane).toBeGreaterThan(1200)
  await expectAccessible(page)
  await page.getByRole('button', { name: 'Show the timeline' }).click()
  await page.getByRole('button', { name: 'Show workspaces and sessions' }).click()
  await expect(sessions).toBeVisible()
  await expect(timelineRow(page, 'First')).toBeVisible()

  await page.setViewportSize({ width: 900, height: 560 })
  await expect(sessions).toBeHidden()
  await expect.poll(widthOfPane).toBeGreaterThan(520)
  await expect(page.getByRole('button', { name: 'Review changes' })).toBeInViewport()
})

test('the sidebar’s foot is one row, and the shortcuts and Back stay in view', async ({ page, app, project }) => {
  await project.turn('First', { 'a.txt': 'one' })
  await page.goto(app.address)
  const button = (name: string) => page.getByRole('button', { name, exact: true })
  expect((await button('DSH not paired').boundingBox())!.y).toBe((await button('Settings').boundingBox())!.y)

  await button('Keyboard shortcuts').click()
  await page.setViewportSize({ width: 900, height: 560 })
  await expect(page.getByRole('listbox', { name: 'Sessions', includeHidden: true })).toHaveCount(0)
  for (const last of ['Jump to a time', 'Show these shortcuts', 'Next or previous match'])
    await expect(page.getByText(last, { exact: true })).toBeInViewport()
  await page.keyboard.press('Escape')

  await button('Settings').click()
  await page.getByLabel('Quota').waitFor()
  await button('Open the sample project').scrollIntoViewIfNeeded()
  await expect(button('Back')).toBeInViewport()
})

test('each way back says what it will do', async ({ page, app, project }) => {
  await project.turn('First', { 'a.txt': 'one' })
  await page.goto(app.address)
  await page.getByRole('button', { name: 'Ways to go back' }).click()
  await expect(page.getByRole('menuitem', { name: 'Rewind…' })).toHaveAccessibleDescription(
    /files and the conversation/,
  )
  await expect(page.getByRole('menuitem', { name: 'Revert…' })).toHaveAccessibleDescription(/only these changes/)
})

test('rows are grouped by day, and G jumps to a time', async ({ page, app, project }) => {
  const session = { id: 'old', title: 'Old', folder: project.folder, dshHome: app.dshHome, createdAt: 0 }
  const noon = new Date().setHours(12, 0, 0, 0)
  for (const [index, days] of [9, 5, 1].entries()) {
    const start = {
      session,
      turn: index + 1,
      prompt: `${days} days ago`,
      instance: 'browser-tests',
      deadline: Date.now() + 60_000,
    }
    await app.call('turns/start', { ...start, startedAt: noon - days * DAY_MS })
    await app.call('turns/end', { session: 'old', turn: index + 1, outcome: 'completed' })
  }
  await page.clock.setFixedTime(noon)
  await page.goto(app.address)
  const timeline = page.getByRole('listbox', { name: 'Timeline' })
  await expect(timeline.getByText('Yesterday')).toBeVisible()
  await expect(
    timeline.getByText(new Date(noon - 5 * DAY_MS).toLocaleDateString('en', { dateStyle: 'full' })),
  ).toBeVisible()

  for (const [days, found] of [
    [3, '5 days ago'],
    [30, '9 days ago'],
  ] as const) {
    await timeline.press('g')
    await page.getByLabel('Date and time').fill(new Date(noon - days * DAY_MS).toISOString().slice(0, 16))
    await page.keyboard.press('Enter')
    await expect(timelineRow(page, found)).toHaveAttribute('aria-selected', 'true')
    await expect(timeline).toBeFocused()
  }
})
