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
  ['a server whose clock runs ahead', stats(90_000.5), 20_000, true],
])('judges a stamp from %s', (_clock, stat, readAt, racy) => {
  expect(isRacy(stat, readAt)).toBe(racy)
})

it.each(['size', 'ino', 'mtimeMs', 'ctimeMs'])('notices a change of %s alone', (field) => {
  const before = stats(1.8e12)
  expect(matchesStamp(stampOf(before), before)).toBe(true)
  expect(matchesStamp(stampOf(before), { ...before, [field]: before[field] + 1 })).toBe(false)
})
