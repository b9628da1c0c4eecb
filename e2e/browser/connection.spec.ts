import { expect, test, timelineRow } from './testing/fixture.ts'
import { startApp } from './testing/running-app.ts'

test('the code leaves the address, signs in one tab and lasts through a reload', async ({ page, app, context }) => {
  await page.goto(app.address)
  await expect(page.getByRole('heading', { name: 'Welcome to Turnback' })).toBeVisible()
  expect(page.url()).not.toContain('code')
  await page.reload()
  await expect(page.getByRole('heading', { name: 'Welcome to Turnback' })).toBeVisible()

  const second = await context.newPage()
  await second.goto(app.address)
  await expect(second.getByText('This window is not signed in')).toBeVisible()
})

test('a window that was cut off catches up with what it missed', async ({ page, app, project }) => {
  await page.route('**/v1/events', (route) => route.abort())
  await project.turn('First', { 'a.txt': 'one' })
  await page.goto(app.address)
  await expect(page.getByText('Reconnecting…')).toBeVisible()
  await expect(timelineRow(page, 'First')).toBeVisible()

  await project.turn('Unheard', { 'a.txt': 'two' })
  await page.unroute('**/v1/events')
  await expect(timelineRow(page, 'Unheard')).toBeVisible()
  await expect(page.getByText('Reconnecting…')).toBeHidden()
})

test('history stays on screen when the app stops, and a new address signs the tab in again', async ({
  page,
  app,
  project,
  scratch,
}) => {
  await project.turn('First', { 'a.txt': 'one' })
  await page.goto(app.address)
  await expect(timelineRow(page, 'First')).toBeVisible()
  await app.stop()
  await expect(page.getByText('Reconnecting…')).toBeVisible()
  await expect(timelineRow(page, 'First')).toBeVisible()

  const restarted = await startApp(scratch, Number(new URL(app.url).port))
  try {
    await expect(page.getByText('This window is not signed in')).toBeVisible()
    await page.goto(restarted.address)
    await expect(timelineRow(page, 'First')).toBeVisible()
  } finally {
    await restarted.stop()
  }
})
