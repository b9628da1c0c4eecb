import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, it, onTestFinished } from 'vitest'
import { mergeText } from './merge.ts'

function merge(current: string, base: string, older: string) {
  const contents = { current: Buffer.from(current), base: Buffer.from(base), older: Buffer.from(older) }
  const { kept, reverted } = mergeText(contents, 60_000)
  return { kept: kept.toString(), reverted: reverted?.toString() }
}

it.each([
  ['edits to neighbouring lines', 'a\nB\n', 'a\nb\n', 'A\nb\n', 'A\nB\n', undefined],
  ['a line added after one that goes', 'a\nb\nc\n', 'a\nb\n', 'a\n', 'a\nc\n', undefined],
  ['the same edit on both sides', 'a\nx\n', 'a\nb\n', 'a\nx\n', 'a\nx\n', undefined],
  ['two insertions in one place', 'a\nx\n', 'a\n', 'a\ny\n', 'a\nx\n', 'a\ny\n'],
  ['a line that is already back, beside an edit', 'a\nx\nB\n', 'a\nb\n', 'a\nx\nb\n', 'a\nx\nB\n', 'a\nx\nb\n'],
  ['a line added after one that loses its ending', 'a\nb\n', 'a\n', 'a', 'a\nb\n', 'a'],
])('handles %s', (_, current, base, older, kept, reverted) => {
  expect(merge(current, base, older)).toEqual({ kept, reverted })
})

// Blank lines and braces repeat, as in source code, so that an edit can often be placed in more than one way.
const anyLine = fc.oneof(
  { weight: 3, arbitrary: fc.nat(1e6).map((number) => `行 ${number}`) },
  fc.constantFrom('', '}'),
)
const anySplices = fc.array(fc.tuple(fc.nat(30), fc.nat(2), fc.array(anyLine, { maxLength: 3 })), {
  minLength: 1,
  maxLength: 3,
})

it('gives the bytes of git merge-file wherever both merge cleanly', () => {
  const folder = fs.mkdtempSync(join(tmpdir(), 'turnback-test-'))
  onTestFinished(() => fs.rmSync(folder, { recursive: true }))
  const runs = 400
  let compared = 0
  const property = fc.property(
    fc.array(anyLine, { minLength: 20, maxLength: 30 }),
    anySplices,
    anySplices,
    fc.constantFrom('\n', '\r\n'),
    fc.boolean(),
    (lines, ours, theirs, ending, isClosed) => {
      const texts = [ours, [], theirs].map(
        (splices) =>
          splices.reduce((text, [at, count, added]) => text.toSpliced(at, count, ...added), lines).join(ending) +
          (isClosed ? ending : ''),
      )
      texts.forEach((text, index) => fs.writeFileSync(join(folder, String(index)), text))
      const git = spawnSync('git', ['merge-file', '-p', '0', '1', '2'], { cwd: folder, encoding: 'utf8' })
      const { kept, reverted } = merge(...texts)
      if (git.status !== 0 || reverted !== undefined) return
      expect(kept).toBe(git.stdout)
      if (!texts.includes(kept)) compared++
    },
  )
  fc.assert(property, { seed: 20_268, numRuns: runs })
  expect(compared).toBeGreaterThan(runs / 3)
})

it('keeps a moved line whose way back is in conflict', () => {
  const text = (words: string) => Buffer.from(words.replaceAll(' ', '\r\n'))
  const [older, base, current] = ['moved a b c d e ', 'a b moved c d E ', 'mine a b moved c d E '].map(text)
  expect(mergeText({ older, base, current }, 1000)).toEqual({ kept: text('mine a b moved c d e '), reverted: older })
})
