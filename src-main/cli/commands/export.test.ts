import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createSandbox } from '../../testing/sandbox.ts'

it('exports to a relative folder, lists what is missing, and overwrites nothing', async () => {
  const box = createSandbox()
  box.write({ 'src/说明.txt': '\uFEFFthen\r\n', 'node_modules/dep': '' })
  const { id } = await box.json(['snap'])
  box.write({ 'src/说明.txt': 'now' })
  const file = join(box.root, 'a copy/src/说明.txt')

  const { status, stdout } = await box.run(['export', id, '../a copy'])
  expect(status).toBe(0)
  expect(stdout).toContain(`Exported 1 file to ${join(box.root, 'a copy')}`)
  expect(stdout).toMatch(/Not in the snapshot:\s+node_modules/)
  expect(fs.readFileSync(file, 'utf8')).toBe('\uFEFFthen\r\n')

  fs.writeFileSync(file, 'edited')
  const again = await box.run(['export', id, '../a copy', '--json'])
  expect([again.status, JSON.parse(again.stdout).refusal.code]).toEqual([1, 'bad-destination'])
  expect(fs.readFileSync(file, 'utf8')).toBe('edited')

  expect((await box.run(['export', 'no-such-snapshot', '../other'])).status).toBe(1)
  expect(fs.existsSync(join(box.root, 'other'))).toBe(false)
})
