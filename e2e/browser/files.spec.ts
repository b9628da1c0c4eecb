import { readFile, truncate } from 'node:fs/promises'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { diffStream, expect, expectAccessible, fileAction, test, timelineRow, treeRow } from './testing/fixture.ts'

const button = (scope, name: string) => scope.getByRole('button', { name, exact: true }).first()
const tree = (page: Page) => page.getByRole('listbox', { name: 'Files in this snapshot' })
const entry = (page: Page, name: string) => tree(page).getByRole('option').filter({ hasText: name })
const contents = (project, paths: string[]) => Promise.all(paths.map(project.read))

async function confirm(page: Page, name = 'Restore files') {
  await button(page.getByRole('dialog'), name).press('Enter')
  await expect(page.getByRole('dialog')).toBeHidden()
}

async function undo(page: Page) {
  await button(page.getByRole('region', { name: 'Last write' }), 'Undo').click()
  await confirm(page, 'Undo')
}

async function openTurn(page: Page, app, prompt: string) {
  await page.goto(app.address)
  await timelineRow(page, prompt).click()
}

test('the tree marks what has happened since, and the keyboard brings back a deleted folder', async ({
  page,
  app,
  project,
}) => {
  await project.write({
    'docs/deep/a.md': 'deep\n',
    'docs/b.md': 'bee\n',
    'src/cart.js': 'sound\n',
    'old.txt': 'moved\n',
    huge: '',
  })
  await truncate(join(project.folder, 'huge'), 101 * 2 ** 20)
  await project.turn('Wreck it', { docs: null, 'src/cart.js': 'broken\n', 'old.txt': null, 'new.txt': 'moved\n' })
  await openTurn(page, app, 'Wreck it')
  await button(page, 'All files').press('Enter')
  await expect(entry(page, 'docs')).toContainText('Deleted since')
  await expect(entry(page, 'src')).toContainText('Changes inside')
  await expect(entry(page, 'old.txt')).toContainText('Renamed to new.txt')
  await expect(entry(page, 'huge')).toContainText('Not protected: Over the size limit')
  await entry(page, 'src').click()
  await expect(entry(page, 'cart.js')).toContainText('Changed since')

  await tree(page).press('Home')
  await tree(page).press('ArrowRight')
  await expect(entry(page, 'b.md')).toBeVisible()
  await tree(page).press('ArrowRight')
  await tree(page).press('ArrowDown')
  await expect(page.getByRole('region', { name: 'docs/b.md' }).getByRole('textbox')).toHaveText('bee')
  await expectAccessible(page)
  await tree(page).press('ArrowLeft')
  await button(page, 'Bring back this folder…').press('Enter')
  await confirm(page)
  expect(await contents(project, ['docs/deep/a.md', 'docs/b.md', 'src/cart.js'])).toEqual([
    'deep\n',
    'bee\n',
    'broken\n',
  ])
  await timelineRow(page, 'Wreck it').click()
  await expect(entry(page, 'docs')).not.toContainText('Deleted since')
  await undo(page)
  expect(await project.read('docs')).toBeNull()

  await timelineRow(page, 'Wreck it').click()
  await page.getByLabel('Snapshot to browse').selectOption('After this')
  await expect(entry(page, 'docs')).toHaveCount(0)
  await expect(entry(page, 'new.txt')).toBeVisible()
})

test('the tree keeps its place along the timeline, and a snapshot says which way its changes restore', async ({
  page,
  app,
  project,
}) => {
  await project.turn('Write it', { 'docs/a.md': 'a\n', 'src/deep/cart.js': 'one\n' })
  await project.turn('Improve it', { 'src/deep/cart.js': 'two\n' })
  await project.write({ 'src/deep/cart.js': 'three\n' })
  await app.call('capture', { workspace: project.folder, label: 'Works' })
  await openTurn(page, app, 'Works')
  await expect(page.getByText('These changes led up to this snapshot')).toBeVisible()
  await button(page, 'All files').click()
  for (const name of ['src', 'deep', 'cart.js']) await entry(page, name).click()
  const text = page.getByRole('region', { name: 'src/deep/cart.js' }).getByRole('textbox')
  await expect(text).toHaveText('three')
  await timelineRow(page, 'Improve it').click()
  await page.getByLabel('Snapshot to browse').selectOption('After this')
  await expect(text).toHaveText('two')
  await timelineRow(page, 'Write it').click()
  await expect(text).toHaveText('one')
})

test('a history follows a rename, names each prompt and restores a version', async ({ page, app, project }) => {
  await project.turn('Write it', { 'a.txt': 'one\n' })
  await project.turn('Improve it', { 'a.txt': 'two\n' })
  await project.turn('Move it', { 'a.txt': null, 'b.txt': 'two\n' })
  await project.turn('Drop it', { 'b.txt': null })
  await openTurn(page, app, 'Drop it')
  await fileAction(page, 'b.txt', 'History')
  await expect(button(page, 'Back')).toBeFocused()
  await page.keyboard.press('Enter')
  await expect(diffStream(page)).toBeFocused()
  await fileAction(page, 'b.txt', 'History')
  const versions = page.getByRole('listbox', { name: 'History of b.txt' }).getByRole('option')
  await expect(versions).toHaveText([/Drop it.*Deleted/, /Move it.*Renamed/, /Improve it.*Modified/, /Write it.*Added/])
  await button(page, 'Bring back this file…').click()
  await confirm(page)
  expect(await project.read('b.txt')).toBe('two\n')

  await expect(versions).toHaveCount(5)
  await versions.filter({ hasText: 'Improve it' }).click()
  await expect(page.locator('.cm-line')).toHaveText([/one/, /two/])
  await expectAccessible(page)
  await versions.last().click()
  await button(page, 'Restore this version…').click()
  await confirm(page)
  expect(await contents(project, ['a.txt', 'b.txt'])).toEqual(['one\n', null])
  await button(page, 'Show in the timeline').click()
  await expect(timelineRow(page, 'Write it')).toHaveAttribute('aria-selected', 'true')
})

test('ticked files and one folder are restored alone, a rename under both names', async ({ page, app, project }) => {
  await project.write({ 'a.txt': 'a\n', 'old.txt': 'moved\n', 'src/x.js': 'x\n', 'src/y.js': 'y\n' })
  await project.turn('Edit', {
    'a.txt': 'A\n',
    'old.txt': null,
    'new.txt': 'moved\n',
    'src/x.js': 'X\n',
    'src/y.js': 'Y\n',
  })
  const files = () => contents(project, ['a.txt', 'old.txt', 'new.txt', 'src/x.js', 'src/y.js'])
  await openTurn(page, app, 'Edit')
  const renamed = await treeRow(page, 'new.txt')
  await expect(button(page, 'Restore ticked…')).toHaveCount(0)
  await renamed.hover()
  await renamed.getByTitle('Tick or untick').click()
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('Space')
  await expect(page.getByText('2 of 4 ticked')).toBeVisible()
  await expectAccessible(page)
  await button(page, 'Restore ticked…').click()
  await confirm(page)
  expect(await files()).toEqual(['A\n', 'moved\n', null, 'x\n', 'Y\n'])
  await undo(page)
  expect(await files()).toEqual(['A\n', null, 'moved\n', 'X\n', 'Y\n'])

  await timelineRow(page, 'Edit').click()
  await fileAction(page, 'y.js', 'Restore src/')
  await confirm(page)
  expect(await files()).toEqual(['A\n', null, 'moved\n', 'x\n', 'y\n'])
})

const HUNKS = {
  'UTF-8': { old: Buffer.from('你好'), stray: Buffer.from([0xff]) },
  GB18030: { old: Buffer.from([0xc4, 0xe3, 0xba, 0xc3]), stray: Buffer.from([0x81, 0x30, 0x81, 0x30]) },
}
for (const [encoding, { old, stray }] of Object.entries(HUNKS)) {
  test(`one hunk of a CRLF file in ${encoding} is restored, and every other byte stays`, async ({
    page,
    app,
    project,
  }) => {
    const file = (top, first, second) =>
      Buffer.concat(
        [top, first, '\r\n1\r\n2\n', stray, '\r\n3\r\n4\r\n5\r\n', second, '\r\nend'].map((part) => Buffer.from(part)),
      )
    const onDisk = () => readFile(join(project.folder, 'a.txt'))
    await project.write({ 'a.txt': file('top\r\n', 'first', old) })
    await project.turn('Edit', { 'a.txt': file('top\r\n', 'FIRST', 'SECOND') })
    await project.turn('Later', { 'a.txt': file('later\r\ntop\r\n', 'FIRST', 'SECOND') })
    await openTurn(page, app, 'Edit')
    await fileAction(page, 'a.txt', 'Encoding of all versions', encoding)
    await expect(page.locator('.diff-removed', { hasText: '你好' })).toBeVisible()
    await page.getByRole('button', { name: 'Next change' }).press('Enter')
    await page.keyboard.press('n')
    await expect(page.getByText('2 of 2')).toBeVisible()
    await page.locator('.diff-current').getByRole('button', { name: 'Drop' }).press('Enter')
    await expect(page.getByText('This change was dropped.')).toBeVisible()
    expect(await onDisk()).toEqual(file('later\r\ntop\r\n', 'FIRST', old))
    await expect(timelineRow(page, 'Dropped a change')).toBeVisible()
    await page.getByRole('group', { name: 'Diff of all files' }).getByRole('button', { name: 'Undo' }).click()
    await expect(page.getByText('This change was dropped.')).toBeHidden()
    expect(await onDisk()).toEqual(file('later\r\ntop\r\n', 'FIRST', 'SECOND'))
  })
}

test('a hunk whose lines have changed since is a conflict', async ({ page, app, project }) => {
  await project.write({ 'a.txt': 'one\n' })
  await project.turn('Edit', { 'a.txt': 'two\n' })
  await openTurn(page, app, 'Edit')
  await project.write({ 'a.txt': 'mine\n' })
  await page.locator('.diff-action').click()
  await expect(page.getByRole('dialog')).toContainText(/conflict/i)
  expect(await project.read('a.txt')).toBe('mine\n')
})

test('names, contents and prompts that hold scripts stay text', async ({ page, app, project }) => {
  const html = '<img src=x onerror="top.ran = true">'
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" id="inlined" onload="top.ran = true"/>'
  await project.turn(`Add ${html}`, { [`${html}/${html}.html`]: html, 'logo.svg': svg })
  await openTurn(page, app, 'Add')
  await button(page, 'All files').click()
  await expect(page.getByText('This snapshot holds no files')).toBeVisible()
  await page.getByLabel('Snapshot to browse').selectOption('After this')
  await entry(page, 'logo.svg').click()
  await expect(page.getByRole('region', { name: 'logo.svg' })).toContainText('9 × 9')
  await expect(page.locator('#inlined')).toHaveCount(0)
  await entry(page, html).click()
  await entry(page, `${html}.html`).click()
  await expect(page.locator('.cm-content')).toHaveText(html)
  await button(page, 'History').click()
  await expect(page.getByRole('listbox', { name: 'History of' })).toContainText(`Add ${html}`)
  await expect(page.locator('img[src=x]')).toHaveCount(0)
  expect(await page.evaluate(() => 'ran' in window)).toBe(false)
})

test('the desktop window shows a file in its folder, and a narrow pane keeps its name readable', async ({
  page,
  app,
  project,
}) => {
  await page.addInitScript(() => {
    Object.assign(window, { turnback: { reveal: async (shown) => Boolean(Object.assign(window, { shown })) } })
  })
  await page.setViewportSize({ width: 900, height: 700 })
  await project.turn('Edit', { 'src/discounts.js': 'x\n' })
  await openTurn(page, app, 'Edit')
  const view = page.getByRole('region', { name: 'Changes to src/discounts.js' })
  await fileAction(page, 'discounts.js', 'Show in folder')
  expect(await page.evaluate('shown')).toBe(join(project.folder, 'src/discounts.js'))
  expect(await view.getByText('discounts.js').evaluate((name) => name.scrollWidth - name.clientWidth)).toBe(0)
})
