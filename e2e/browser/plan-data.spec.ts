import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { runSqlAndDie } from '../../src-main/testing/databases.ts'
import { expect, expectAccessible, test, timelineRow } from './testing/fixture.ts'

const many = (folder, count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${folder}/${index}.txt`, `${folder} ${index}`]))

test('a plan names losses, and lists ignored data in rows that are ticked whole', async ({ page, app, project }) => {
  await project.write({
    '.gitignore': 'uploads/\ncache/\npg/\ndb/\nlogs/\n*.bin\nnode_modules/\n',
    'web/pnpm-lock.yaml': 'old\n',
    'logs/web.log': 'start\n',
    'model.bin': new Uint8Array(1),
    'db/readme.txt': '',
    'pg/PG_VERSION': '16\n',
    'pg/table': 'old\n',
    'node_modules/a/index.js': '',
    ...many('uploads', 30),
  })
  execFileSync('truncate', ['-s', '2G', 'model.bin'], { cwd: project.folder })
  execFileSync('git', ['init', '-q'], { cwd: project.folder })
  await runSqlAndDie(join(project.folder, 'db/dev.db'), 'PRAGMA journal_mode = WAL; CREATE TABLE orders (a)')
  await project.turn('Wreck it', {
    ...Object.fromEntries(['.git', 'uploads', 'model.bin', 'db/dev.db', 'db/dev.db-wal'].map((path) => [path, null])),
    'web/pnpm-lock.yaml': 'new\n',
    'logs/web.log': 'start\nmore\n',
    'pg/table': 'new\n',
    'pg/index': 'new\n',
    ...many('cache', 20),
  })
  await page.goto(app.address)
  await timelineRow(page, 'Wreck it').click()
  await page.getByRole('button', { name: 'Rewind…' }).click()
  const dialog = page.getByRole('dialog')
  const box = (name) => dialog.getByRole('checkbox', { name, exact: true })

  await expect(dialog.getByRole('alert').first()).toHaveText(
    'model.bin (2 GiB, over the size limit) is gone, and was not protected.',
  )
  await expect(dialog.getByRole('grid', { name: 'Files to change' }).getByRole('row')).toHaveText([
    /^\.gitGit repositoryBring back/,
    /^web\/pnpm-lock\.yaml/,
  ])
  await expect(dialog.getByRole('grid', { name: 'Ignored data' }).getByRole('row')).toHaveText([
    /^db\/dev\.dbDatabase with its logs.*Bring back/,
    /^uploads\/30 filesBring back/,
    /^cache\/20 files · New ignored dataDelete/,
    /^logs\/web\.logA log that only grew/,
    /^pg\/A database server’s data · Stop the server first/,
  ])
  await expect(dialog).toContainText('Not stored, so left out: node_modules.')
  await expect(dialog).not.toContainText('Left as they are')
  await expect(dialog).toContainText('1 to restore · 0 to delete · Git repository to bring back · 31 ignored files to')
  await expectAccessible(page)

  await page.setViewportSize({ width: 900, height: 560 })
  for (const path of ['.git', 'web/pnpm-lock.yaml', 'db/dev.db', 'uploads/'])
    await expect(box(path)).toBeInViewport({ ratio: 1 })
  await page.setViewportSize({ width: 1360, height: 860 })

  await box('cache/').check()
  await box('pg').check()
  await dialog.getByRole('button', { name: 'Files in uploads/' }).click()
  await box('uploads/0.txt').uncheck()
  await expect(box('uploads/')).toBeChecked({ indeterminate: true })
  await expect(dialog).toContainText('31 ignored files to restore · 20 ignored files to delete')
  await project.write({ 'cache/1.txt': 'written after the preview' })
  await dialog.getByRole('button', { name: 'Restore files' }).click()

  await expect(dialog.getByRole('list', { name: 'Left as they are' })).toContainText(/1\.txtIt changed after/)
  await expect(dialog).toContainText(/run this in web\/:pnpm install/)
  await expect(dialog).toContainText('31 ignored files restored · 19 ignored files deleted')
  const paths = ['uploads/0.txt', 'uploads/1.txt', 'cache/0.txt', 'pg/table', 'pg/index', 'logs/web.log']
  expect(await Promise.all(paths.map(project.read))).toEqual([null, 'uploads 1', null, 'old\n', null, 'start\nmore\n'])
  expect(await project.read('.git/HEAD')).toContain('ref:')
})
