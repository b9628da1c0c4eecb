// The window on large histories, recorded by the real engine.
import fs from 'node:fs'
import { loadavg } from 'node:os'
import { dirname, join } from 'node:path'
import { click, launchBrowser, pageMemory, painted, scrollFrameP95, timeToPaint, watchFrames } from './browser.mjs'
import { median, megabytes, ms, printHeader, printRow, time } from './measure.mjs'
import { startTurnback } from './turnback.mjs'

const ROUNDS = 5
const PAGE = { locale: 'en-US', viewport: { width: 1360, height: 860 } }
const TIMELINE = '[aria-label="Timeline"]'
const DIFF = '[aria-label="Diff of all files"]'
const LINES = Array.from({ length: 50_000 }, (_, at) => `const value${at} = compute(${at})\n`)
const HALF_LINE = 'f(x);var a=1;'.repeat(200_000)
const many = (content) =>
  Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`many/${at % 50}/file${at}.ts`, `${content} ${at}\n`]))

function write(workspace, files) {
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(workspace, path)), { recursive: true })
    fs.writeFileSync(join(workspace, path), content)
  }
}

/** The function it gives records one turn. */
function player(app, workspace) {
  const session = { id: 'bench', folder: workspace, dshHome: workspace, createdAt: Date.now() }
  let turn = 0
  return async (prompt, files) => {
    await app.call('turns/start', {
      session,
      turn: ++turn,
      prompt,
      startedAt: Date.now(),
      instance: 'bench',
      deadline: Date.now() + 60_000,
    })
    write(workspace, files)
    await app.call('turns/end', { session: session.id, turn, outcome: 'completed' })
  }
}

async function recordHistory(app, workspace) {
  const play = player(app, workspace)
  for (let turn = 0; turn < 10_000; turn++)
    await play(`Change number ${turn}`, { [`src/${turn % 20}.ts`]: `export const value = ${turn}\n` })
  await play('Set up', {
    ...many('old'),
    'long.ts': LINES.join(''),
    'min.js': `${HALF_LINE}old${HALF_LINE}`,
    'shuffled.ts': LINES.join(''),
  })
  await play('Many files', many('new'))
  await play('Long diff', {
    'long.ts': LINES.map((line, at) => (at % 100 === 50 ? `changed(${at})\n` : line)).join(''),
  })
  await play('Minified line', { 'min.js': `${HALF_LINE}new${HALF_LINE}` })
  await play('Shuffled file', { 'shuffled.ts': LINES.map((_, at) => LINES[(at * 7919) % LINES.length]).join('') })
  await play('Latest', { 'src/0.ts': '' })
}

async function timeLaunch(app, browser) {
  const page = await browser.newPage(PAGE)
  await page.goto(app.command('open').address, { waitUntil: 'commit' })
  return painted(page, TIMELINE, 'Latest').finally(() => page.close())
}

async function measureOnce(app, browser, small) {
  const figures = { 'Timeline of 10,000 turns: from a cold load of the page': await timeLaunch(app, browser) }
  await app.call('capture', { workspace: small, label: 'Small' })
  const page = await browser.newPage(PAGE)
  const row = (prompt) => page.locator(TIMELINE).getByRole('option').filter({ hasText: prompt })
  await page.goto(app.command('open').address)
  // The window opens on the workspace that it last showed, and the reload drops what it read of the large one.
  await page.getByRole('navigation').getByText('small', { exact: true }).click()
  await page.reload()
  await row('Small').first().waitFor()
  figures['Timeline of 10,000 turns: open'] = await timeToPaint(
    page.getByRole('navigation').getByText('large', { exact: true }),
    TIMELINE,
    'Latest',
  )
  await row('Set up').getByText('5,003 files').waitFor()

  figures['Turn of 5,000 files: paint'] = await timeToPaint(row('Many files'), DIFF, 'new 0')
  figures['Turn of 5,000 files: scroll frame, p95'] = await scrollFrameP95(page.locator(DIFF))
  figures['50,000 lines with 500 hunks: paint'] = await timeToPaint(row('Long diff'), DIFF, 'changed(50)')
  figures['50,000 lines with 500 hunks: scroll frame, p95'] = await scrollFrameP95(page.locator(DIFF))
  const memory = await pageMemory(browser)

  const longestFrame = await watchFrames(page)
  const captures = []
  for (const [prompt, text] of [
    ['Minified line', 'f(x)'],
    ['Shuffled file', 'compute('],
  ]) {
    const shown = timeToPaint(row(prompt), DIFF, text)
    captures.push(await time(app.capture))
    await shown
  }
  figures['5 MB line or shuffled file: longest frame'] = await longestFrame()
  figures['5 MB line or shuffled file: a capture meanwhile'] = Math.max(...captures)
  figures['Timeline of 10,000 turns: scroll frame, p95'] = await scrollFrameP95(row('Latest'))
  await page.close()
  return { figures, memory }
}

async function measureReviewOnce(app, browser) {
  const page = await browser.newPage(PAGE)
  await page.goto(app.command('open').address)
  // The row's count comes once every file's lines are counted, which must not run beside what is timed.
  await page.locator(TIMELINE).getByText('5,000 files').waitFor({ timeout: 120_000 })
  const start = await click(page.getByRole('button', { name: /^Review/ }).first())
  const [paint, whole] = await Promise.all([
    painted(page, `${DIFF}:has(input)`, 'new 0').then((end) => end - start),
    painted(page, '[role=status]', '0 of 5,000 viewed').then((end) => end - start),
  ])
  const frame = await scrollFrameP95(page.locator(DIFF))
  // A fling shows headers alone. At 1,200 pixels a second every file's diff is fetched and drawn as it comes.
  const skim = await scrollFrameP95(page.locator(DIFF), 20)
  await page.close()
  return { paint, whole, frame, skim }
}

export async function measureReview(scratch) {
  const workspace = join(scratch, 'review')
  write(workspace, many('old'))
  const app = await startTurnback(workspace, join(scratch, 'turnback'))
  await player(app, workspace)('Many files', many('new'))
  const browser = await launchBrowser()
  const rounds = []
  printHeader(
    'Review of 5,000 files',
    'Paint',
    'Whole list',
    'Frame of a fling, p95',
    'Frame while skimming, p95',
    'Load average',
  )
  while (rounds.length < ROUNDS) {
    const round = await measureReviewOnce(app, browser)
    printRow(`Round ${rounds.push(round)}`, ...Object.values(round).map((each) => ms(each)), loadavg()[0].toFixed(1))
  }
  printRow('Median', ...Object.keys(rounds[0]).map((name) => ms(median(rounds.map((round) => round[name])))), '')
  await browser.close()
  await app.stop()
}

export async function measureWindow(scratch) {
  const [workspace, small] = ['large', 'small'].map((name) => join(scratch, name))
  for (const folder of [workspace, small]) fs.mkdirSync(folder, { recursive: true })
  const app = await startTurnback(workspace, join(scratch, 'turnback'))
  if ((await app.call('workspaces/list', {})).workspaces.length === 0) await recordHistory(app, workspace)
  const browser = await launchBrowser()
  const rounds = []
  while (rounds.length < ROUNDS) rounds.push(await measureOnce(app, browser, small))
  printHeader('Window', 'Median')
  for (const name of Object.keys(rounds[0].figures).sort())
    printRow(name, ms(median(rounds.map(({ figures }) => figures[name]))))
  printRow(
    "The page's memory after the timeline, the turn and the diff",
    megabytes(median(rounds.map(({ memory }) => memory))),
  )
  await browser.close()
  await app.stop()
}
