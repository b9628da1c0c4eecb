import { join } from 'node:path'
import { changedFile, expect, expectAccessible, test, timelineRow, treeRow } from './testing/fixture.ts'
import { createProject } from './testing/project.ts'

test('a turn appears as it starts and shows its files and lines when it ends', async ({ page, app, project }) => {
  await project.write({ 'cart.js': 'one\ntwo\n', 'old.txt': 'gone\n' })
  await page.goto(app.address)
  await expect(page.getByRole('heading', { name: 'Welcome to Turnback' })).toBeVisible()

  const turn = await project.startTurn('Add a discount')
  const row = timelineRow(page, 'Add a discount')
  await expect(row).toContainText('Running')
  await project.write({ 'cart.js': 'one\ndiscount\ntwo\n', 'old.txt': null, 'src/new.js': 'a\nb\n' })
  await turn.end('failed')
  await expect(row).toContainText('Failed')
  await expect(row).toContainText('3 files +3 −1')

  await row.click()
  await expect(changedFile(page, 'cart.js')).toContainText('Modified')
  await expect(changedFile(page, 'old.txt')).toContainText('Deleted')
  await expect(changedFile(page, 'src/new.js')).toContainText('Added')
  await changedFile(page, 'old.txt').click()
  await expect(page.getByRole('region', { name: 'Changes', exact: true })).toContainText('gone')
  await expectAccessible(page)
})

test('a new turn does not take the selection from the one being read', async ({ page, app, project }) => {
  await project.turn('First', { 'a.txt': 'one' })
  await page.goto(app.address)
  await expect(changedFile(page, 'a.txt')).toBeVisible()
  await project.turn('Second', { 'b.txt': 'two' })
  await expect(timelineRow(page, 'Second')).toHaveAttribute('aria-selected', 'false')
  await expect(changedFile(page, 'a.txt')).toBeVisible()
})

test('an unprotected turn says so, says why, and offers no files to restore', async ({ page, app, project }) => {
  await project.turn('Protected', { 'a.txt': 'one' })
  await project.turn('Too slow', { 'a.txt': 'two' }, { late: true })
  await page.goto(app.address)
  const row = timelineRow(page, 'Too slow')
  await expect(row).toContainText('Unprotected')
  await expect(row).toContainText('The snapshot took too long')
  await row.click()
  await expect(page.getByText('This turn is unprotected')).toBeVisible()
  await expectAccessible(page)
  await page.getByRole('button', { name: 'Rewind…' }).click()
  await expect(page.getByRole('radio', { name: 'Files only' })).toBeDisabled()
  await expect(page.getByRole('dialog').getByRole('button', { name: 'Rewind', exact: true })).toBeDisabled()
})

test('edits between turns and a named snapshot each get a row', async ({ page, app, project }) => {
  await project.turn('First', { 'a.txt': 'one' })
  await project.write({ 'mine.txt': 'by hand' })
  await project.turn('Second', { 'a.txt': 'two' })
  await page.goto(app.address)
  await timelineRow(page, 'Changes between turns').click()
  await expect(changedFile(page, 'mine.txt')).toBeVisible()

  await page.getByRole('button', { name: 'Take a snapshot' }).click()
  await page.getByLabel('Name (optional)').fill('Known good')
  await page.keyboard.press('Enter')
  await expect(timelineRow(page, 'Known good')).toContainText('Manual snapshot')
  await expect(page.getByRole('heading', { name: 'Known good' })).toBeVisible()
})

test('a question mark opens the shortcut sheet, except while typing', async ({ page, app, project }) => {
  await project.turn('Why?', { 'a.txt': 'one' })
  await page.goto(app.address)
  await page.getByRole('searchbox').press('?')
  await timelineRow(page, 'Why?').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  await page.keyboard.press('?')
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible()
})

test('a workspace, a session or a filter narrows the timeline', async ({ page, app, project, scratch }) => {
  await project.turn('Fix the cart', { 'a.txt': 'one' }, { session: 'Cart' })
  await project.turn('Write the guide', { 'b.txt': 'two' }, { session: 'Docs' })
  await (await createProject(app, join(scratch, 'blog'))).turn('Draft a post', { 'post.md': 'text' })
  await page.goto(app.address)
  const rows = timelineRow(page, 'Turn ')
  const workspaces = page.getByRole('listbox', { name: 'Workspaces' })

  await workspaces.getByRole('option', { name: 'blog' }).click()
  await expect(rows).toHaveText([/Draft a post/])
  await workspaces.getByRole('option', { name: 'shop' }).click()
  await expect(rows).toHaveText([/Write the guide/, /Fix the cart/])
  await page.getByRole('searchbox').fill('GUIDE')
  await expect(rows).toHaveText([/Write the guide/])
  await page.getByRole('searchbox').clear()
  await page.getByRole('listbox', { name: 'Sessions' }).getByRole('option', { name: 'Cart' }).click()
  await expect(rows).toHaveText([/Fix the cart/])
})

test('a turn of many files keeps few rows in the page, and End reaches the last', async ({ page, app, project }) => {
  const names = Array.from({ length: 600 }, (_, index) => `file-${String(index).padStart(3, '0')}.txt`)
  await project.turn('Generate', Object.fromEntries(names.map((name) => [name, name])))
  await page.goto(app.address)
  await (await treeRow(page, 'file-000.txt')).click()
  await page.keyboard.press('End')
  await expect(changedFile(page, 'file-599.txt')).toBeInViewport()
  expect(await changedFile(page, 'file-').count()).toBeLessThan(40)
})

test('the rules of a deleted ignore file hold until its removal is confirmed', async ({ page, app, project }) => {
  await project.write({ '.turnbackignore': 'secret.txt\n', 'secret.txt': 'key' })
  await project.turn('Tidy up', { '.turnbackignore': null })
  await page.goto(app.address)
  await expect(page.getByText('still follows the rules of .turnbackignore')).toBeVisible()
  await page.getByRole('button', { name: 'Drop the rules…' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Drop the rules' }).click()
  await expect(page.getByText('still follows the rules of .turnbackignore')).toBeHidden()
  expect((await app.call('workspaces/status', { workspace: project.folder })).missingIgnoreFiles).toEqual([])
})

test('markup in prompts, titles, labels and file names stays text', async ({ page, app, scratch }) => {
  const markup = '<img src=x onerror=document.title=1><svg onload=document.title=2>'
  const project = await createProject(app, join(scratch, markup))
  await project.turn(markup, { [`${markup}.txt`]: markup }, { session: markup })
  await app.call('capture', { workspace: project.folder, label: markup })
  await page.goto(app.address)
  await expect(page.getByRole('listbox', { name: 'Workspaces' })).toContainText(markup)
  await expect(page.getByRole('listbox', { name: 'Sessions' })).toContainText(markup)
  await expect(timelineRow(page, markup)).toHaveCount(2)
  await timelineRow(page, 'Turn 1').click()
  await expect(changedFile(page, `${markup}.txt`)).toBeVisible()
  await page.getByRole('button', { name: 'Rewind…' }).click()
  await expect(page.getByRole('checkbox', { name: `${markup}.txt` })).toBeChecked()
  await expect(page.locator('[onerror], [onload]')).toHaveCount(0)
  await expect(page).toHaveTitle('Turnback')
})
