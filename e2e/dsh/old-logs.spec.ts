import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { AxeBuilder } from '@axe-core/playwright'
import { provideDsh } from '../../scripts/provide-dsh.mjs'
import { expect, test } from './testing/fixture.ts'
import { succeeded } from './testing/machine.ts'

const CLI = resolve(import.meta.dirname, '../../out/main/cli.js')
const NATIVE_ZSTD = resolve(import.meta.dirname, 'testing/native-zstd.mjs')

const onDshNode = (args, env = {}) => execFileSync(provideDsh().node, args, { encoding: 'utf8', env })
const framesIn = (file) => JSON.parse(onDshNode([NATIVE_ZSTD, 'read', file]))
const append = (file, text) => onDshNode([NATIVE_ZSTD, 'append', file, text])
const point = (seq) => `${JSON.stringify({ type: 'filesnap/point', seq, time: 1, data: { turn: 1, point: 'p' } })}\n`

function logOf(machine, session) {
  const sessions = join(machine.dshHome, 'sessions')
  const paths = readdirSync(sessions, { recursive: true })
  return join(
    sessions,
    paths.find((path) => path.endsWith(join(session, 'session.jsonl.zstd'))),
  )
}

function addOldEvent(file) {
  const last = JSON.parse(framesIn(file).join('').trim().split('\n').at(-1))
  append(file, point(last.seq + 1))
}

test('DSH refuses an old log, and opens it once it is migrated from the settings', async ({
  app,
  chat,
  machine,
  page,
}) => {
  await app.pair()
  await chat.start()
  await chat.turn('Old cart')
  const [{ sessionId }] = await chat.sessions()
  await chat.api('session.rename', { sessionId, title: 'Old cart' })
  const file = logOf(machine, sessionId)
  await chat.restart(() => addOldEvent(file))
  await expect(chat.api('session.history', { sessionId })).rejects.toThrow('not marked ignorable')
  const original = readFileSync(file)

  const open = (await chat.api('session.create', { cwd: machine.project })).sessionId
  await chat.api('session.rename', { sessionId: open, title: 'Still open' })
  await expect(() => expect(framesIn(logOf(machine, open)).join('')).toContain('Still open')).toPass()
  addOldEvent(logOf(machine, open))

  await chat.openSettings()
  const settings = page.locator('.tb-settings')
  const entry = (title) => settings.getByRole('listitem').filter({ hasText: title })
  await settings.getByRole('button', { name: 'Scan logs' }).click()
  await expect(entry('Old cart')).toContainText('Ready to migrate')
  await expect(entry('Still open')).toContainText('Skipped: it is open')
  expect(readFileSync(file)).toEqual(original)
  expect((await new AxeBuilder({ page }).include('.tb-settings section:last-child').analyze()).violations).toEqual([])

  await settings.getByRole('button', { name: 'Back up and migrate' }).press('Enter')
  await expect(entry('Old cart')).toContainText('Migrated')
  await expect(entry('Still open')).toContainText('Skipped: it is open')
  await expect(settings.getByRole('button', { name: 'Scan logs' })).toBeFocused()
  const backups = readdirSync(dirname(file)).filter((name) => name.includes('.before-turnback-'))
  expect(backups.map((name) => readFileSync(join(dirname(file), name)))).toEqual([original])

  await page.keyboard.press('Escape')
  await page.reload()
  // The sidebar may still show the title that the model gave.
  await page.getByRole('treeitem', { name: /^(Old cart|Shop work)/ }).click()
  await expect(chat.message('Old cart')).toBeVisible()
  await chat.turn('And it goes on')
  await expect(chat.row(2)).toHaveAttribute('data-protection', 'protected')
})

function writeOldLog(machine, id) {
  const file = join(machine.dshHome, 'sessions', '_no-cwd', id, 'session.jsonl.zstd')
  mkdirSync(dirname(file), { recursive: true })
  const header = { type: 'session', version: 0, id, createdAt: 1, delegationDepth: 0 }
  // Far more text than its compressed size suggests.
  const long = `{"type":"note","seq":1,"data":"${'长'.repeat(30_000)}"}\n`
  for (const text of [`${JSON.stringify(header)}\n`, point(0), long, point(2) + long]) append(file, text)
  return file
}

test('the command gives the same frames on DSH’s Node as on the one that runs these tests', async ({ machine }) => {
  const env = { TURNBACK_HOME: machine.dataFolder, DSH_HOME: machine.dshHome }
  const runs = {
    dsh: async () => onDshNode([CLI, 'migrate-logs', '--apply'], env),
    tests: () => succeeded(machine.turnback('migrate-logs', '--apply')),
  }
  for (const [id, run] of Object.entries(runs)) {
    const file = writeOldLog(machine, id)
    const marked = framesIn(file).map((text) => text.replace('"point":"p"}', '"point":"p"},"ignorable":true'))
    expect(await run()).toContain(`Migrated:\n  ${id}: 2 events`)
    expect(framesIn(file)).toEqual(marked)
    expect(await run()).toContain('Nothing needs migrating.')
  }
})

test.describe('in Chinese', () => {
  test.use({ locale: 'zh-CN' })

  test('a log that changes after the scan is left alone, and can be scanned again', async ({
    app,
    chat,
    machine,
    page,
  }) => {
    await app.pair()
    await chat.start()
    await chat.openSettings()
    const settings = page.locator('.tb-settings')
    const press = (name) => settings.getByRole('button', { name }).click()
    await press('扫描日志')
    await expect(settings).toContainText('没有需要迁移的日志')
    const file = writeOldLog(machine, 'old')
    await press('扫描日志')
    await expect(settings).toContainText('可以迁移')
    append(file, point(4))
    await press('备份并迁移')
    await expect(settings).toContainText('扫描后有改动')
    await press('扫描日志')
    await press('备份并迁移')
    await expect(settings).toContainText('已迁移')
  })
})
