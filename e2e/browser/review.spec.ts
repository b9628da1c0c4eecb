import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { expect, expectAccessible, test } from './testing/fixture.ts'

const nameOf = (index) => `src/part-${String(index).padStart(2, '0')}.js`
const file = (page: Page, path) => page.getByRole('region', { name: `Changes to ${path}` })
const openReview = (page: Page, app, project) =>
  page.goto(`${app.address}&${new URLSearchParams({ workspace: project.folder, page: 'review' })}`)

/** CRLF, a byte order mark and no final line ending, with room between its two hunks. */
const source = (index, top, bottom) =>
  `\ufeff${[`// part ${index}`, ...top, ...Array.from({ length: 9 }, (_, at) => `step(${at})`), ...bottom].join('\r\n')}`

async function tabTo(page: Page, target, key = 'Tab') {
  for (let presses = 0; presses < 60; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return
    await page.keyboard.press(key)
  }
  await expect(target).toBeFocused()
}

test('a session of 40 files is reviewed by keyboard alone, and the disk is exactly right', async ({
  page,
  app,
  project,
}) => {
  const all = (top, bottom) =>
    Object.fromEntries(Array.from({ length: 40 }, (_, index) => [nameOf(index), source(index, top, bottom)]))
  const added = ['open()', 'debugger', 'check()']
  await project.write(all([], ['end(1)']))
  await project.turn('Open and check first', all(added, ['end(1)']))
  await project.turn('End with two', all(added, ['end(2)']))
  await page.setViewportSize({ width: 1280, height: 800 })
  await openReview(page, app, project)

  const diff = page.getByRole('group', { name: 'Diff of all files' })
  await expect(diff).toBeFocused()
  const { width, height } = (await diff.boundingBox())!
  expect((width * height) / (1280 * 800)).toBeGreaterThan(0.6)
  await expect(file(page, nameOf(0))).toContainText(/Turn 1: Open and check first.*Turn 2: End with two/s)

  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  const drops = {
    2: { keys: ['n', 'd'], left: source(2, [], ['end(2)']), gone: 'open()' },
    17: {
      keys: ['n', 'ArrowDown', 'ArrowDown', 'd'],
      left: source(17, ['open()', 'check()'], ['end(2)']),
      gone: 'debugger',
    },
    39: { keys: ['n', 'n', 'd'], left: source(39, added, ['end(1)']), gone: 'end(2)' },
  }
  for (let index = 0; index < 40; index++) {
    const shown = file(page, nameOf(index))
    if (drops[index]) {
      await press(...drops[index].keys)
      await expect(shown.getByRole('button', { name: 'Undo' })).toBeVisible()
      await expect(shown).not.toContainText(drops[index].gone)
    }
    await press('v')
    await expect(page.getByText(`${index + 1} of 40 viewed`)).toBeVisible()
    await press('j')
  }
  await expect(page.getByRole('dialog')).toHaveCount(0)
  for (const [index, [path, written]] of Object.entries(all(added, ['end(2)'])).entries())
    expect(await readFile(join(project.folder, path))).toEqual(Buffer.from(drops[index]?.left ?? written))

  await tabTo(page, page.getByRole('button', { name: 'Done' }), 'Shift+Tab')
  await press('Enter')
  await expect(page.getByText('You are up to date')).toBeVisible()
  await project.turn('One more', { 'late.txt': 'late\n' })
  await expect(page.getByText('0 of 1 viewed')).toBeVisible()
  await page.getByLabel('What to review').selectOption({ label: 'Turn 2: End with two' })
  await expect(page.getByRole('button', { name: 'Mark all viewed' })).toBeVisible()
  await page.getByLabel('What to review').selectOption({ label: 'Turn 3: One more' })
  await page.getByRole('button', { name: 'Done' }).click()
  await expect(page.getByText('You are up to date')).toBeVisible()
})

test('a drop is undone in place, a mark lasts until the file changes, and a hand edit asks first', async ({
  page,
  app,
  project,
}) => {
  await project.write({ 'a.txt': 'one\n', 'b.txt': 'two\n' })
  await project.turn('Shout', { 'a.txt': 'ONE\n', 'b.txt': 'TWO\n', 'new/c.txt': 'three\n' })
  await project.write({ 'mine.txt': 'by hand\n' })
  await openReview(page, app, project)
  async function drop(path) {
    await file(page, path).getByRole('button', { name: 'Drop' }).click()
  }
  await drop('a.txt')
  await expect(file(page, 'a.txt')).toContainText('No longer changed')
  await drop('new/c.txt')
  await expect(file(page, 'new/c.txt')).toContainText('This change was dropped.')
  await expectAccessible(page)
  await file(page, 'a.txt').getByRole('button', { name: 'Undo' }).click()
  await expect(file(page, 'a.txt')).toContainText('ONE')
  expect([await project.read('a.txt'), await project.read('new/c.txt')]).toEqual(['ONE\n', null])
  await page.keyboard.press('u')
  await expect.poll(() => project.read('new/c.txt')).toBe('three\n')

  await expect(file(page, 'mine.txt')).toContainText('Changed outside DSH')
  await drop('mine.txt')
  await expect(page.getByRole('dialog')).toHaveAccessibleDescription(/dropping it deletes the file/)
  await expect(page.getByRole('dialog').getByRole('button', { name: 'Drop change' })).toBeEnabled()
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click()
  expect(await project.read('mine.txt')).toBe('by hand\n')

  const kept = page.waitForResponse('**/review/mark')
  await file(page, 'b.txt').getByLabel('Viewed').check()
  await kept
  await page.getByLabel('What to review').selectOption({ label: 'Turn 1: Shout' })
  await expect(page.getByText('1 of 3 viewed')).toBeVisible()
  await project.write({ 'b.txt': 'TWO!\n' })
  await expect(page.getByText('0 of 3 viewed')).toBeVisible({ timeout: 15_000 })
})

test("the timeline's path filter hides nothing from a review", async ({ page, app, project }) => {
  await project.turn('Add', { 'a.txt': 'first\n', 'b.txt': 'second\n' })
  await page.goto(app.address)
  await page.getByLabel('Filter by path').fill('a.txt')
  await expect(file(page, 'a.txt')).toBeVisible()
  await expect(file(page, 'b.txt')).toHaveCount(0)
  await page.getByText('Review', { exact: true }).click()
  await expect(page.getByText('0 of 2 viewed')).toBeVisible()
  await expect(file(page, 'b.txt')).toBeVisible()
})

test('a long review draws its first files at once, and offers Done only when it has them all', async ({
  page,
  app,
  project,
}) => {
  await project.turn(
    'Many',
    Object.fromEntries(Array.from({ length: 250 }, (_, at) => [`${1000 + at}.txt`, `${at}\n`])),
  )
  const held = []
  await page.route('**/review/read', (route) =>
    route.request().postDataJSON().limit ? route.continue() : void held.push(route),
  )
  await openReview(page, app, project)
  await expect(file(page, '1000.txt').locator('.diff-added')).toBeVisible()
  await expect(page.getByText('Listing the changed files…')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Done' })).toBeDisabled()
  await page.keyboard.press('v')

  await expect.poll(() => held.length).toBeGreaterThan(0)
  await page.unroute('**/review/read')
  await expect(page.getByText('1 of 250 viewed')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Done' })).toBeEnabled()
})

test('a file whose diff cannot be read does not hide those that were asked for with it', async ({
  page,
  app,
  project,
}) => {
  await project.turn('Add', { 'a.txt': 'first\n', 'b.txt': 'lost\n', 'c.txt': 'third\n' })
  const lost = hash('sha256', 'lost\n')
  await page.route('**/diff/many', (route) =>
    route.continue({ postData: route.request().postData()!.replace(lost, '0'.repeat(64)) }),
  )
  await openReview(page, app, project)
  await expect(file(page, 'b.txt').getByRole('button', { name: 'Try again' })).toBeVisible()
  await expect(page.locator('.diff-added .diff-code')).toContainText(['first', 'third'])
  await page.unroute('**/diff/many')
  await file(page, 'b.txt').getByRole('button', { name: 'Try again' }).click()
  await expect(page.locator('.diff-added .diff-code')).toContainText(['first', 'lost', 'third'])
})

test('a file of very many hunks leaves the others their prompts, and a narrow folder leaves a name whole', async ({
  page,
  app,
  project,
}) => {
  const table = (edit) => Array.from({ length: 80_000 }, (_, at) => `${at},${at % 2 ? edit : 'same'}\n`).join('')
  await project.write({ 'i/j/l/index.txt': 'old\n', 'table.csv': table('old') })
  await project.turn('Renew', { 'i/j/l/index.txt': 'new\n', 'table.csv': table('new') })
  await openReview(page, app, project)
  await expect(file(page, 'table.csv')).toContainText('Turn 1: Renew')
  await expect(file(page, 'i/j/l/index.txt')).toContainText('Turn 1: Renew')
  const name = file(page, 'i/j/l/index.txt').getByText('index.txt', { exact: true })
  expect(await name.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0)
})
