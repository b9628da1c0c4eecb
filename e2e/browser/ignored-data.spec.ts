import { execFileSync } from 'node:child_process'
import { readFile, truncate } from 'node:fs/promises'
import { join } from 'node:path'
import { runSql, runSqlAndDie } from '../../src-main/testing/databases.ts'
import { changedFile, diffOption, expect, expectAccessible, test, timelineRow, treeRow } from './testing/fixture.ts'

test('losses are flagged, and ignored data is folded away until it is asked for', async ({ page, app, project }) => {
  const [database, video] = ['data/dev.db', 'video.mov'].map((path) => join(project.folder, path))
  await project.write({ '.gitignore': 'data/\n', 'data/notes': 'one\n', 'app.js': '1\n', 'video.mov': '' })
  await truncate(video, 2 ** 31)
  await runSql(database, 'PRAGMA journal_mode = WAL; CREATE TABLE users (name)')
  execFileSync('git', ['init', '-q'], { cwd: project.folder })
  await project.turn('Edit both', { 'data/notes': 'secret\n', 'app.js': '2\n' })
  const seeding = await project.startTurn('Seed')
  await runSqlAndDie(database, "INSERT INTO users VALUES ('Ann')")
  await seeding.end()
  await page.goto(app.address)
  await expect(timelineRow(page, 'Seed')).toContainText('Only ignored data')

  await project.turn('Start afresh', { '.git': null })
  await project.write({ 'video.mov': null })
  await project.turn('Idle', {})
  await expect(timelineRow(page, 'between turns')).toContainText('Data lost')
  await timelineRow(page, 'between turns').click()
  await expect(page.getByRole('alert').filter({ hasText: /video\.mov .* is gone/ })).toContainText('cannot undo that')
  await timelineRow(page, 'Start afresh').click()
  await expect(timelineRow(page, 'Start afresh')).toContainText('Repository lost')
  await expect(page.getByRole('alert')).toHaveText('The repository .git is gone. Turnback can bring it back.')
  await expect(page.getByText('No stored file changed')).toBeVisible()
  await expect(timelineRow(page, 'No changes')).toHaveText([/Idle/])
  await expectAccessible(page)

  await timelineRow(page, 'Seed').click()
  await expect(changedFile(page, 'dev.db')).toHaveCount(1)
  await page.keyboard.press('x')
  await expect(page.getByRole('group', { name: 'Rows of users' })).toContainText('Ann')

  await timelineRow(page, 'Edit both').click()
  await expect(timelineRow(page, 'Edit both')).toContainText('1 file +1 −1')
  await expect(changedFile(page, '')).toHaveText([/app\.js/])
  await page.getByRole('button', { name: '1 change to ignored data' }).click()
  await (await treeRow(page, 'notes')).click()
  await expect(page.getByRole('region', { name: /notes/ })).toContainText('secret')

  for (const isTicked of [false, true]) {
    await diffOption(page, 'Save as patch')
    await page.getByRole('checkbox', { name: 'Include ignored data' }).setChecked(isTicked)
    const saving = page.waitForEvent('download')
    await page.getByRole('button', { name: 'Save', exact: true }).click()
    expect((await readFile(await (await saving).path(), 'utf8')).includes('+secret')).toBe(isTicked)
  }

  await page.getByRole('button', { name: 'Search past versions' }).click()
  await page.getByLabel('Text to find').fill('secret')
  const search = page.getByRole('search').getByRole('button', { name: 'Search' })
  await search.click()
  await expect(page.getByText('Ignored data was not searched')).toBeVisible()
  await page.getByRole('checkbox', { name: 'Ignored data' }).check()
  await search.click()
  await expect(page.getByRole('listbox', { name: 'Matches' })).toContainText('notes')
  await page.keyboard.press('Escape')

  await timelineRow(page, 'Seed').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Export to a folder' }).click()
  await page.getByLabel('Full path').fill(`${project.folder}-copy`)
  await page.getByRole('checkbox', { name: 'Include ignored data' }).check()
  await page.getByRole('button', { name: 'Export', exact: true }).click()
  await expect.poll(() => project.read('../shop-copy/data/notes')).toBe('secret\n')
})
