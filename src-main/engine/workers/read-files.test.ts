import { createHash } from 'node:crypto'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { fs } from '../disk/disk.ts'
import { PathWriter } from '../restore/path-writer.ts'
import { readFiles } from './read-files.ts'

const { readSync, fstatSync, lstatSync } = fs
const sink = { claim: async (hashes) => [...hashes], add: async () => {} }
const hashOf = (text) => createHash('sha256').update(text).digest('hex')
let root, file
const read = (path = 'a', waitsForLock = true) =>
  readFiles(root, [{ path, size: 3, limit: 1000, waitsForLock }], sink).then(([result]) => result)

/** Runs `disturb` before each of the first `times` reads. */
function whileReading(times, disturb) {
  vi.spyOn(fs, 'readSync').mockImplementation((...args) => {
    if (times-- > 0) disturb()
    return readSync(...args)
  })
}
const lock = () => {
  throw Object.assign(new Error('locked'), { code: 'EBUSY' })
}

beforeEach(() => {
  root = fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), 'turnback-test-')))
  fs.writeFileSync((file = join(root, 'a')), 'one')
})
afterEach(() => {
  vi.restoreAllMocks()
  fs.rmSync(root, { recursive: true })
})

it('reads again a file that changed while it was read', async () => {
  whileReading(1, () => fs.appendFileSync(file, '+'))
  expect(await read()).toMatchObject({ hash: hashOf('one+') })
})

it('names a file that never holds still, and one whose folder has gone', async () => {
  whileReading(Infinity, () => fs.appendFileSync(file, '+'))
  expect(await read()).toBe('changing')
  expect(await read('gone/a')).toBe('gone')
})

it('waits for a locked range, unless the last scan already did', async () => {
  whileReading(3, lock)
  expect(await read('a', false)).toBe('locked')
  expect(await read()).toMatchObject({ hash: hashOf('one') })
})

it('on a coarse clock, keeps an edit that left size and times as they were', async () => {
  const tick = Math.floor(Date.now() / 2000) * 2000
  vi.spyOn(Date, 'now').mockReturnValue(tick + 1500)
  const coarse = (stats) => stats && Object.assign(stats, { mtimeMs: tick, ctimeMs: tick })
  vi.spyOn(fs, 'fstatSync').mockImplementation((...args) => coarse(fstatSync(...args)))
  vi.spyOn(fs, 'lstatSync').mockImplementation((...args) => coarse(lstatSync(...args)))
  const rescued = await read()
  fs.writeFileSync(file, 'two')
  const removal = new PathWriter(root, undefined, 'restore').removeFile({
    path: 'a',
    now: { kind: 'file' },
    read: rescued,
  })
  await expect(removal).rejects.toMatchObject({ reason: 'changed' })
  expect(fs.readFileSync(file, 'utf8')).toBe('two')
})
