import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { settingsSchema } from '../contract/settings.ts'
import { createSandbox } from '../testing/sandbox.ts'
import { readSettings } from './settings.ts'

function withSettings(text) {
  const box = createSandbox()
  const file = join(box.dataFolder, 'settings.json')
  fs.mkdirSync(box.dataFolder)
  fs.writeFileSync(file, text)
  return { ...box, file }
}

it('reads a file with a BOM, CRLF and blank lines like a clean one', () => {
  const { dataFolder } = withSettings('\uFEFF{\r\n\r\n  "excludes": ["数据"]\r\n}\r\n\r\n')
  expect(readSettings(dataFolder)).toEqual(settingsSchema.parse({ excludes: ['数据'] }))
})

it('takes the defaults for a missing or blank file', () => {
  expect(readSettings(createSandbox().dataFolder)).toEqual(settingsSchema.parse({}))
  expect(readSettings(withSettings('\r\n').dataFolder)).toEqual(settingsSchema.parse({}))
})

it.each([
  ['{"maxFileBytes": "big"}', 'maxFileBytes'],
  ['{"excludes": ["a", 7]}', 'excludes.1'],
  ['{"exclude": ["secrets"]}', '"exclude"'],
  ['{"excludes": [', 'JSON'],
  [Buffer.from('\uFEFF{}', 'utf16le'), 'UTF-8'],
])('names the fault in %s, takes no snapshot and leaves the file alone', async (text, named) => {
  const box = withSettings(text)
  const { status, stdout } = await box.run(['snap', '--json'])
  expect(status).toBe(1)
  expect(JSON.parse(stdout).refusal).toEqual({ code: 'bad-settings', message: expect.stringContaining(named) })
  expect(fs.readFileSync(box.file)).toEqual(Buffer.from(text))
})

it('follows an edit without a restart', async () => {
  const box = withSettings('{"maxFileBytes": 0}')
  box.write({ 'big.txt': 'more than four bytes' })
  await box.serve()
  expect((await box.run(['snap'])).status).toBe(1)
  fs.writeFileSync(box.file, '{"maxFileBytes": 4}')
  expect((await box.json(['snap'])).unprotected).toEqual([{ path: 'big.txt', reason: 'too-large' }])
})
