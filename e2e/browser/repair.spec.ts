import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, expectAccessible, test, timelineRow } from './testing/fixture.ts'
import { startApp } from './testing/running-app.ts'

test('the window opens with a damaged index, and its button repairs it', async ({ page, app, project, scratch }) => {
  await project.turn('Write notes', { notes: 'notes\n' })
  await app.stop()
  await writeFile(join(app.home, 'store/index.sqlite'), 'garbage'.repeat(1000))
  const again = await startApp(scratch)
  try {
    await page.goto(again.address)
    await expect(page.getByText('so no snapshot can be taken or restored')).toBeVisible()
    await expect(page.getByText('The history needs a repair')).toBeVisible()
    await expectAccessible(page)
    await page.getByRole('button', { name: 'Repair' }).click()
    await expect(page.getByText('recovered 2 snapshots from the index’s second copy')).toBeVisible()
    await expect(timelineRow(page, 'Write notes')).toBeVisible()
    await page.getByRole('button', { name: 'Dismiss' }).click()

    await rm(join(app.home, 'store/index.sqlite'))
    await again.call('workspaces/list')
    await expect(page.getByText('The index was deleted or replaced while Turnback was running.')).toBeVisible()
    await page.getByRole('button', { name: 'Dismiss' }).click()
    await expect(page.getByText('The index was deleted')).toBeHidden()
  } finally {
    await again.stop()
  }
})
