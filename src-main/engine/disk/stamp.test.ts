import { expect, it } from 'vitest'
import { isRacy, matchesStamp, stampOf } from './stamp.ts'

const stats = (mtimeMs, ctimeMs = mtimeMs) => ({ size: 1, ino: 7, mtimeMs, ctimeMs })

it.each([
  ['a fine clock within its tick', stats(10_000.5), 10_010, true],
  ['a fine clock past its tick', stats(10_000.5), 10_100, false],
  ['a two-second clock within its tick', stats(10_000), 11_900, true],
  ['a two-second clock past its tick', stats(10_000), 12_100, false],
  ['FAT, whose ctime is the creation time', stats(10_000, 3.5), 11_900, true],
  ['an old mtime put back just now', stats(1000, 10_000.5), 10_010, true],
  ['an mtime set far ahead', stats(9e9, 10_000.5), 20_000, false],
  ['a folder on a fine clock', { ...stats(10_000.5), mode: 0o40755 }, 90_000, false],
  ['a folder on FAT, however old', { ...stats(10_000), mode: 0o40666 }, 90_000, true],
  ['a server whose clock runs ahead', stats(90_000.5), 20_000, true],
])('judges a stamp from %s', (_clock, stat, readAt, racy) => {
  expect(isRacy(stat, readAt)).toBe(racy)
})

it.each(['size', 'ino', 'mtimeMs', 'ctimeMs'])('notices a change of %s alone', (field) => {
  const before = stats(1.8e12)
  expect(matchesStamp(stampOf(before), before)).toBe(true)
  expect(matchesStamp(stampOf(before), { ...before, [field]: before[field] + 1 })).toBe(false)
})

it('tells apart the files that have had one NTFS record, with numbers that JSON keeps', () => {
  const inodes = [1, 2, 40, 0xffff].map((reuses) => stampOf({ ...stats(1), ino: reuses * 2 ** 48 + 4096 }).inode)
  expect(new Set(inodes.filter(Number.isSafeInteger)).size).toBe(4)
})
