import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { changedFile, expect, expectAccessible, test, timelineRow } from './testing/fixture.ts'

const button = (scope, name: string) => scope.getByRole('button', { name, exact: true }).first()
const inTree = (page, name: string) =>
  page.getByRole('listbox', { name: 'Files in this snapshot' }).getByRole('option').filter({ hasText: name })

async function open(page, app, prompt: string) {
  await page.goto(app.address)
  await timelineRow(page, prompt).click()
}

async function confirm(page, name = 'Restore files') {
  await button(page.getByRole('dialog'), name).click()
  await expect(page.getByRole('dialog')).toBeHidden()
}

async function undo(page) {
  await button(page.getByRole('region', { name: 'Last write' }), 'Undo').click()
  await confirm(page, 'Undo')
}

test('the tree of a snapshot shows a file, and brings back a deleted folder', async ({ page, app, project }) => {
  const hostile = '<img src=x onerror=alert(1)>.html'
  await project.write({ [`docs/${hostile}`]: '<script>alert(1)</script>\n', 'a.txt': 'one\n' })
  await project.turn('Wreck it', { docs: null, 'a.txt': 'two\n' })
  await open(page, app, 'Wreck it')
  await button(page, 'All files').click()
  await expect(inTree(page, 'docs')).toContainText('Deleted since')
  await expect(inTree(page, 'a.txt')).toContainText('Changed since')
  await page.getByRole('listbox', { name: 'Files in this snapshot' }).focus()
  await page.keyboard.press('ArrowRight')
  await inTree(page, hostile).click()
  await expect(page.locator('.cm-content')).toHaveText('<script>alert(1)</script>')
  await expectAccessible(page)

  await page.getByRole('listbox', { name: 'Files in this snapshot' }).press('ArrowLeft')
  await button(page, 'Bring back this folder…').click()
  await confirm(page)
  expect([await project.read(`docs/${hostile}`), await project.read('a.txt')]).toEqual([
    '<script>alert(1)</script>\n',
    'two\n',
  ])
  await undo(page)
  expect(await project.read('docs')).toBeNull()
})

test("a file's history names each prompt, and restores any version", async ({ page, app, project }) => {
  await project.turn('First draft', { 'a.txt': 'one\n' })
  await project.turn('Second draft', { 'a.txt': 'two\n' })
  await project.turn('Third draft', { 'a.txt': 'three\n' })
  await open(page, app, 'Third draft')
  await button(page, 'History').click()
  const versions = page.getByRole('listbox', { name: 'History of a.txt' }).getByRole('option')
  await expect(versions).toHaveText([/Third draft/, /Second draft/, /First draft/])
  await versions.last().click()
  await expectAccessible(page)
  await button(page, 'Restore this version…').click()
  await confirm(page)
  expect(await project.read('a.txt')).toBe('one\n')
})

test('one hunk of a GB18030 file with CRLF goes back, and no other byte moves', async ({ page, app, project }) => {
  const text = (first, last, more = '') =>
    Buffer.from(`${more}${first}\r\n${'\xd6\xd0\r\n'.repeat(20)}${last}\r\n`, 'latin1')
  const onDisk = () => readFile(join(project.folder, 'a.txt'))
  await project.write({ 'a.txt': text('\xc4\xe3', 'old') })
  await project.turn('Edit both ends', { 'a.txt': text('\xba\xc3', 'new') })
  await project.turn('Add a line', { 'a.txt': text('\xba\xc3', 'new', 'added\n') })
  await open(page, app, 'Edit both ends')
  await page.getByRole('combobox', { name: 'Encoding' }).selectOption('gb18030')
  await expect(page.locator('.cm-content').last()).toContainText('好')
  await page.getByRole('button', { name: 'Restore this change…' }).last().click()
  await confirm(page)
  expect(await onDisk()).toEqual(text('\xba\xc3', 'old', 'added\n'))
  await undo(page)
  expect(await onDisk()).toEqual(text('\xba\xc3', 'new', 'added\n'))
})

test('ticked files and a folder are restored, a renamed file under both its names', async ({ page, app, project }) => {
  await project.write({ 'old.txt': 'moved\n', 'keep.txt': '1', 'src/a': '1', 'src/b': '1' })
  await project.turn('Wreck it', { 'old.txt': null, 'new.txt': 'moved\n', 'keep.txt': '2', 'src/a': '2', 'src/b': '2' })
  const read = () => Promise.all(['old.txt', 'new.txt', 'keep.txt', 'src/a', 'src/b'].map(project.read))
  await open(page, app, 'Wreck it')
  await changedFile(page, 'new.txt').click()
  await page.keyboard.press('Space')
  await button(page, 'Restore ticked…').click()
  await confirm(page)
  expect(await read()).toEqual(['moved\n', null, '2', '2', '2'])

  await changedFile(page, 'src/a').click()
  await button(page, 'Restore a folder that holds it').click()
  await page.getByRole('menuitem', { name: 'Restore src/' }).click()
  await confirm(page)
  expect(await read()).toEqual(['moved\n', null, '2', '1', '1'])
})
