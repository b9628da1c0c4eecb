import { randomBytes } from 'node:crypto'
import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { filesHolding } from '../../src-main/testing/traces.ts'
import { expect, expectAccessible, test, timelineRow } from './testing/fixture.ts'
import { startApp } from './testing/running-app.ts'

const KIB = 1024
const configure = (app, settings) => writeFile(join(app.home, 'settings.json'), JSON.stringify(settings))
const itemsOf = (within, name: string) => within.getByRole('list', { name }).getByRole('listitem')
const figure = (page, name: string) => page.getByRole('term').filter({ hasText: name }).locator('+ dd')
const button = (within, name: string) => within.getByRole('button', { name, exact: true })

test('the page counts what is stored, and clean-up removes what its preview lists', async ({ page, app, project }) => {
  await configure(app, { maxFileBytes: 600 * KIB })
  const twin = randomBytes(100 * KIB)
  await project.write({ a: twin, b: twin, old: randomBytes(400 * KIB), 'film.mov': randomBytes(700 * KIB) })
  await project.turn('Drop the old data', { old: null })
  await project.turn('Write notes', { notes: 'notes\n' })
  await page.goto(app.address)
  await button(page, 'Storage').click()
  await expect(page.getByRole('meter', { name: 'On disk' })).toHaveAttribute('aria-valuetext', /of the 5 GiB quota$/)
  await expect(figure(page, 'Snapshots')).toHaveText('4')
  await expect(figure(page, 'Saved on duplicates')).toHaveText('100 KiB')
  await button(page, 'What is protected').click()
  await expect(itemsOf(page, 'Not stored')).toHaveText([/film\.mov.*over the size limit/])
  await page.getByRole('button', { name: 'Back' }).click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Storage')
  await project.turn('Look around', {}, { session: '<b>Second</b>' })
  await expect(itemsOf(page, 'Sessions').filter({ hasText: '<b>Second</b>' })).toContainText('2 snapshots')
  await expect(itemsOf(page, 'Sessions').filter({ hasText: 'Main session' })).toContainText('4 snapshots')
  await expectAccessible(page)

  const dialog = page.getByRole('dialog')
  await button(page, 'Find them…').click()
  await expect(dialog.getByRole('alert')).toContainText(`The DSH at ${app.dshHome} could not be asked`)
  await expect(button(dialog, 'Remove for good')).toBeHidden()
  await page.keyboard.press('Escape')

  await configure(app, { maxFileBytes: 600 * KIB, maxSnapshotsPerSession: 1 })
  await button(page, 'Clean up…').click()
  await expect(itemsOf(dialog, 'Snapshots to remove')).toHaveText([
    /Drop the old data.*shop.*Past the limit of turns/,
    /End of a turn/,
  ])
  await button(dialog, 'Clean up').click()
  await expect(dialog.getByRole('status')).toContainText('Removed 2 snapshots and freed')
  await expectAccessible(page)
  await page.keyboard.press('Escape')
  await expect(figure(page, 'Snapshots')).toHaveText('4')
  await expect(figure(page, 'All file versions')).toHaveText('200 KiB')
  await button(page, 'Back').click()
  await expect(timelineRow(page, 'Drop the old data')).toContainText('Its snapshot was deleted')
})

test('clean-up names the versions of ignored data that go', async ({ page, app, project }) => {
  await project.write({ '.gitignore': 'data/', 'data/notes.txt': randomBytes(500 * KIB) })
  for (let round = 0; round < 5; round++) {
    await project.write({ 'data/set.bin': randomBytes(1000 * KIB), ...(round === 1 && { 'data/notes.txt': 'wiped' }) })
    await app.call('capture', { workspace: project.folder })
  }
  await configure(app, { maxStoreBytes: 3000 * KIB })
  await page.goto(app.address)
  await button(page, 'Open Storage').click()
  await button(page, 'Clean up…').click()
  const dialog = page.getByRole('dialog')
  await expect(itemsOf(dialog, 'Old versions to drop')).toHaveText([
    /data\/notes\.txt.*shop.*1 version up to.*the last before a loss/,
    /data\/set\.bin.*shop.*2 versions up to/,
  ])
  await expectAccessible(page)
  await button(dialog, 'Clean up').click()
  await expect(dialog.getByRole('status')).toContainText('Dropped 3 old versions')
})

test('the main screen warns before the quota, and again past it', async ({ page, app, project }) => {
  await project.write({ a: randomBytes(4000 * KIB) })
  await project.turn('First', {})
  await page.goto(app.address)
  await expect(button(page, 'Storage')).toBeVisible()
  await expect(page.getByRole('alert')).toBeHidden()

  const { bytesOnDisk } = await app.call('storage/quota')
  await configure(app, { maxStoreBytes: Math.round(bytesOnDisk / 0.85) })
  await project.turn('Second', {})
  await expect(page.getByRole('alert')).toContainText('Beyond it, automatic snapshots and old versions')
  await expectAccessible(page)
  await button(page, 'Dismiss').click()
  await page.reload()
  await expect(button(page, 'Storage needs attention')).toBeVisible()
  await expect(page.getByRole('alert')).toBeHidden()

  await project.turn('Third', { b: randomBytes(2000 * KIB) })
  await expect(page.getByRole('alert')).toContainText('over its')
  await button(page, 'Open Storage').click()
  await expect(page.getByRole('region', { name: 'On disk' })).toContainText('over its')
  await button(page, 'Clean up…').click()
  await expect(page.getByRole('dialog')).toContainText('What must be kept is over the quota by itself')
})

test('Verify names damage, which the main screen shows until a snapshot heals it', async ({ page, app, project }) => {
  await project.write({ 'data.bin': randomBytes(20 * KIB) })
  await app.call('capture', { workspace: project.folder, label: 'Before the import' })
  await page.goto(app.address)
  await button(page, 'Storage').click()
  await button(page, 'Verify').click()
  await expect(page.getByText('No damage found in 1 stored object.')).toBeVisible()

  const packs = join(app.home, 'store/packs')
  const pack = join(packs, (await readdir(packs))[0])
  await writeFile(pack, (await readFile(pack)).fill(0, 5000, 5100))
  await button(page, 'Verify').click()
  await expect(itemsOf(page, 'Damaged files')).toHaveText([/data\.bin.*shop · 1 snapshot: Before the import/])
  await expectAccessible(page)
  await button(page, 'Back').click()
  await expect(page.getByRole('alert')).toContainText('Some stored content is damaged')

  await app.call('capture', { workspace: project.folder })
  await expect(page.getByRole('alert')).toBeHidden()
})

test('a path is forgotten after a preview, then its copy, and can be stored again', async ({ page, app, project }) => {
  await project.write({ '密钥.env': 'KEY=1\n', 'keys.bak': 'KEY=1\n' })
  await project.turn('Rotate the key', { '密钥.env': 'KEY=2\n' })
  await page.goto(app.address)
  await button(page, 'Storage').click()
  await button(page, 'Forget a path…').click()
  const dialog = page.getByRole('dialog')
  await dialog.getByLabel('Path in the workspace').fill('typo')
  await page.keyboard.press('Enter')
  await expect(dialog.getByRole('alert')).toContainText('No snapshot holds "typo".')
  await dialog.getByLabel('Path in the workspace').fill(' 密钥.env ')
  await page.keyboard.press('Enter')
  await expect(dialog).toContainText('Removes 2 stored versions')
  await expect(itemsOf(dialog, 'Copies')).toHaveText([/^keys\.bak/])
  await expectAccessible(page)
  expect((await app.call('storage/status')).workspaces[0].forgotten).toEqual([])

  await button(dialog, 'Forget for good').click()
  await button(dialog, 'Forget the next copy…').click()
  await expect(dialog).toContainText('Removes 1 stored version ')
  await button(dialog, 'Forget for good').click()
  await expect(dialog).toContainText('keys.bak is out of all history')
  await page.keyboard.press('Escape')
  await expect(figure(page, 'Stored objects')).toHaveText('0')
  expect(await project.read('密钥.env')).toBe('KEY=2\n')

  await button(itemsOf(page, 'Forgotten').filter({ hasText: 'keys.bak' }), 'Store again…').click()
  await button(dialog, 'Store again').click()
  await expect(itemsOf(page, 'Forgotten')).toHaveText([/^密钥\.env/])
})

test('a text is forgotten after a preview, in files and prompts, and can be stored again', async ({
  page,
  app,
  project,
}) => {
  const text = 'sk-4f9Qz7LmX2pV8wKd'
  await project.turn(`Use the key ${text}`, { 'config.js': `key = '${text}'\n` })
  await page.goto(app.address)
  await expect(page.getByRole('main')).toContainText(`key = '${text}'`)
  await button(page, 'Storage').click()
  await button(page, 'Forget a text…').click()
  const dialog = page.getByRole('dialog')
  await page.keyboard.type('sk-4f')
  await expect(button(dialog, 'Preview')).toBeDisabled()
  await page.keyboard.type('typo\n')
  await expect(dialog).toContainText('No stored version, prompt or command holds this text')
  await dialog.getByRole('textbox').fill(text)
  await expect(button(dialog, 'Forget for good')).toBeHidden()
  await page.keyboard.press('Enter')
  await expect(dialog).toContainText('It is in 1 stored version, and in 2 places')
  await expect(itemsOf(dialog, 'Files that have held it')).toHaveText([/^config\.js/])
  await expectAccessible(page)
  await button(dialog, 'Forget for good').click()
  await expect(dialog).toContainText('The text is out of all stored versions')
  await page.keyboard.press('Escape')
  expect(filesHolding(app.home, text)).toEqual([])

  await button(itemsOf(page, 'Forgotten texts'), 'Store again…').click()
  await button(dialog, 'Store again').click()
  await expect(itemsOf(page, 'Forgotten texts')).toHaveCount(0)
  await button(page, 'Back').click()
  await expect(timelineRow(page, 'Use the key [forgotten]')).toBeVisible()
  await expect(page.locator('body')).not.toContainText(text)
})

test('forgetting from the file browser takes the content off the screen too', async ({ page, app, project }) => {
  await project.write({ '.env': 'TOKEN=leaked\n' })
  await project.turn('Edit the token', { '.env': 'TOKEN=leaked again\n' })
  await page.goto(app.address)
  await expect(page.getByRole('main')).toContainText('TOKEN=leaked')
  await page.getByText('All files').click()
  await button(page, 'Forget this path everywhere…').click()
  await button(page, 'Forget for good').click()
  await expect(page.getByRole('dialog')).toContainText('.env is out of all history')
  await page.keyboard.press('Escape')
  await expect(page.getByRole('main')).not.toContainText('TOKEN=leaked')
  await page.getByText('Changes', { exact: true }).click()
  await expect(timelineRow(page, 'Edit the token')).toContainText('No changes')
  await expect(page.getByRole('main')).not.toContainText('TOKEN=leaked')
})

test('asks before anything goes by age after the clock has jumped', async ({ page, app, project, scratch }) => {
  await configure(app, { maxAgeDays: 7 })
  await project.write({ a: 'a' })
  for (const label of ['Oldest', 'b', 'c']) await app.call('capture', { workspace: project.folder, label })
  await app.stop()
  const ahead = join(scratch, 'ahead.cjs')
  const jumped = join(scratch, 'jumped')
  const offset = `(require('fs').existsSync(${JSON.stringify(jumped)}) ? 365 * 86_400_000 : 0)`
  await writeFile(ahead, `const { now } = Date; Date.now = () => now() + ${offset}`)
  const later = await startApp(scratch, 0, '', { NODE_OPTIONS: `--require ${JSON.stringify(ahead)}` })
  try {
    await expect(later.call('cleanup/clock')).rejects.toThrow('cleanup/clock')
    await page.goto(later.address)
    await expect(button(page, 'Storage')).toBeVisible()
    await writeFile(jumped, '')
    await later.call('capture', { workspace: project.folder })
    await expect(page.getByText('Nothing is removed for its age')).toBeVisible()
    await button(page, 'Check the clock…').click()
    const dialog = page.getByRole('dialog')
    await expect(itemsOf(dialog, 'Snapshots to remove')).toHaveText([/Oldest.*Past the age limit/])
    await expectAccessible(page)
    await button(dialog, 'Confirm and clean up').click()
    await expect(dialog.getByRole('status')).toContainText('Removed 1 snapshot')
    await expect(page.getByText('Nothing is removed for its age')).toBeHidden()
  } finally {
    await later.stop()
  }
})
