import type { Page } from '@playwright/test'
import {
  changedFile,
  diffOption,
  diffStream,
  expect,
  expectAccessible,
  fileAction,
  test,
  timelineRow,
  treeRow,
} from './testing/fixture.ts'

const source = (count: number, name = 'value') =>
  Array.from({ length: count }, (_, at) => `const ${name}${at} = compute(${at})\n`)
const edited = (lines: string[], ...places: number[]) =>
  lines.map((line, at) => (places.includes(at) ? line.replace('compute', 'derive') : line))
const file = (page: Page, path: string) => page.getByRole('region', { name: `Changes to ${path}` })
const press = async (page: Page, ...keys: string[]) => {
  for (const key of keys) await page.keyboard.press(key)
}

const NAMES = Array.from({ length: 40 }, (_, at) => `part${String(at).padStart(2, '0')}`)
const forty = (...places: number[]) =>
  Object.fromEntries(NAMES.map((name) => [`src/${name}.ts`, edited(source(120, `${name}_`), ...places).join('')]))

async function openForty(page: Page, app, project) {
  await project.write(forty())
  await project.turn('Edit', forty(20, 90))
  await page.goto(app.address)
  await expect(page.locator('.diff-word').first()).toHaveText('compute')
}

test('keys walk hunks and files, also ahead of what has loaded, and find reaches every file', async ({
  page,
  app,
  project,
}) => {
  await openForty(page, app, project)
  const current = page.locator('.diff-current')
  await expect(file(page, 'src/part00.ts').locator('.code-keyword').first()).toHaveText('const')
  await press(page, ...Array(30).fill('n'))
  await expect(current).toContainText('part14_90 = derive')
  await expect(current).toBeInViewport()
  await press(page, 'p', 'p')
  await expect(current).toContainText('part13_90 = derive')
  await press(page, 'j', 'j', 'x')
  await expect(changedFile(page, 'part15').getByRole('button', { expanded: false })).toBeInViewport()
  await press(page, 'n')
  await expect(current).toContainText('part16_20 = derive')
  expect(await changedFile(page, 'part').count()).toBeLessThan(10)

  await press(page, 'ControlOrMeta+f')
  await page.getByRole('textbox', { name: 'Find' }).fill('PART38_55')
  await expect(page.getByRole('search')).toContainText('1 of 1')
  await expect(page.locator('.diff-match-current')).toHaveText('part38_55')
  await expect(page.locator('.diff-match-current')).toBeInViewport()
  await expectAccessible(page)
  await press(page, 'Escape', 't')
  await page.getByRole('textbox', { name: 'Filter files' }).fill('*7.ts')
  await expect(page.getByText('Filtered to 4 of 40 files')).toBeVisible()
  await expect(await treeRow(page, '')).toHaveText([/^src4$/, /part07.*\+2−2/, /part17/, /part27/, /part37/])
  await expect(changedFile(page, 'part07')).toBeInViewport()
  await expectAccessible(page)
})

test('the reader keeps their place and hunk while a running turn changes the files above', async ({
  page,
  app,
  project,
}) => {
  await project.write(forty())
  await project.startTurn('Edit')
  await project.write(forty(20, 90))
  await page.goto(app.address)
  await expect(changedFile(page, 'part00')).toBeVisible()
  await press(page, ...Array(12).fill('n'))
  const current = page.locator('.diff-current')
  await expect(current).toContainText('part05_90 = derive')
  const { y } = (await current.boundingBox())!
  await project.write({ 'a.ts': source(50).join(''), 'src/part04.ts': forty(5, 20, 90)['src/part04.ts'] })
  await expect(page.getByText('41 changed files')).toBeVisible({ timeout: 20_000 })
  await expect(current).toContainText('part05_90 = derive')
  await expect.poll(async () => Math.abs((await current.boundingBox())!.y - y)).toBeLessThanOrEqual(1)
})

test('folds open, sides stay level, and what a tool wrote starts folded', async ({ page, app, project }) => {
  const lines = source(200)
  await project.write({ 'cart.ts': lines.join(''), 'a.bin': Buffer.alloc(2048), 'b.bin': Buffer.alloc(2048) })
  await project.turn('Edit', {
    'a.bin': Buffer.alloc(2048).fill(1, 9, 10),
    'b.bin': Buffer.alloc(2051),
    'cart.ts': lines.with(20, `${'long '.repeat(60)}\n`).join(''),
    'yarn.lock': 'left-pad\n',
  })
  await page.goto(app.address)
  await expect(file(page, 'a.bin')).toContainText('The content changed, and the size is still 2 KiB.')
  await expect(file(page, 'b.bin')).toContainText('It grew by 3 B, to 2 KiB.')
  await expect(changedFile(page, 'yarn.lock')).toContainText('Lock file')
  await expect(file(page, 'yarn.lock')).not.toContainText('left-pad')
  await changedFile(page, 'yarn.lock').getByRole('button', { expanded: false }).click()
  await expect(file(page, 'yarn.lock')).toContainText('left-pad')

  await expect(file(page, 'cart.ts')).not.toContainText('value24')
  await page.getByRole('button', { name: 'Show more lines below' }).click()
  await diffOption(page, 'Side by side')
  const sides = page.getByText('value24', { exact: true })
  await expect(sides).toHaveCount(2)
  expect((await sides.first().boundingBox())!.y).toBe((await sides.last().boundingBox())!.y)
  const drop = (await file(page, 'cart.ts').getByRole('button', { name: 'Drop' }).boundingBox())!
  const firstLineEnd = await file(page, 'cart.ts')
    .locator('.diff-added .diff-code')
    .evaluate((code) => {
      const text = new Range()
      text.selectNodeContents(code)
      text.setStartAfter(code.querySelector('button')!)
      const parts = [...text.getClientRects()]
      return Math.max(...parts.filter(({ top }) => top < parts[0].bottom - 8).map(({ right }) => right))
    })
  // The space at which the line wraps may hang into the button's padding.
  expect(firstLineEnd).toBeLessThan(drop.x + 8)
  await expectAccessible(page)
})

test('a picture, a minified line and a long file all open in the one diff', async ({ page, app, project }) => {
  const svg = (width) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="80"/>`
  const half = 'f(x);var a=1;'.repeat(2000)
  await project.write({ 'a.svg': svg(100), 'b.js': `${half}old${half}` })
  await project.turn('Edit', { 'a.svg': svg(120), 'b.js': `${half}new${half}`, 'c.ts': source(20_000).join('') })
  await page.goto(app.address)
  await expect(file(page, 'a.svg')).toContainText(/Before100 × 80.*After120 × 80/)
  await fileAction(page, 'a.svg', 'Show as text')
  await expect(file(page, 'a.svg').locator('.diff-word')).toHaveText(['100', '120'])
  await expect(file(page, 'b.js').locator('.diff-added')).toContainText(/more characters.*new.*more characters/)
  await (await treeRow(page, 'c.ts')).click()
  await expect(file(page, 'c.ts')).toContainText('value0')
  await diffStream(page).evaluate((node) => node.scrollTo(0, node.scrollHeight))
  await expect(page.getByText('value19999')).toBeVisible()
  await expect(changedFile(page, 'c.ts')).toBeInViewport()
  expect(await page.locator('.diff-line').count()).toBeLessThan(300)
})

test('the code has room beside the timeline and in the review, in a large window and a small one', async ({
  page,
  app,
  project,
}) => {
  await page.setViewportSize({ width: 1280, height: 800 })
  await openForty(page, app, project)
  async function expectRoom(share: number) {
    const size = async () => (await diffStream(page).boundingBox())!
    await page.setViewportSize({ width: 1280, height: 800 })
    await expect
      .poll(() => size().then(({ width, height }) => (width * height) / (1280 * 800)))
      .toBeGreaterThanOrEqual(share)
    await page.setViewportSize({ width: 900, height: 560 })
    await expect.poll(async () => (await size()).width).toBeLessThanOrEqual(900)
    await expect.poll(async () => (await size()).width).toBeGreaterThan(480)
    expect((await size()).height).toBeGreaterThan(360)
    await expect(page.locator('.diff-added').first()).toBeInViewport({ ratio: 0.99 })
    await expect(page.getByRole('button', { name: 'Diff options' })).toBeInViewport({ ratio: 0.99 })
  }
  await timelineRow(page, 'Edit').click()
  await expectRoom(0.45)
  await page
    .getByRole('button', { name: /^Review/ })
    .first()
    .click()
  await expect(page.getByRole('checkbox', { name: 'Viewed' }).first()).toBeVisible()
  await expectRoom(0.6)
})
