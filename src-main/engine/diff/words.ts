import type { WordChange } from '../../contract/diff.ts'
import { fewestEdits, trim } from './edits.ts'
import { MAX_WORD_DIFF_CHARS } from './limits.ts'

/** Scripts written without spaces are compared a character at a time. */
const WORD = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}_])+|[ \t]+|[^]/gu

/** Below this share of the shorter side, what two texts have in common is chance, and marks would be confetti. */
const MIN_SHARED = 0.3

function offsetsOf(parts: readonly string[]): number[] {
  let offset = 0
  return [0, ...parts.map((part) => (offset += part.length))]
}

function compareWords(before: string, after: string, deadline: number): WordChange[] {
  if (Math.max(before.length, after.length) > MAX_WORD_DIFF_CHARS) {
    const middle = trim(before, after)
    // Neither end may fall inside a surrogate pair.
    const start = middle.before.start - Number(/[\ud800-\udbff]/.test(before.charAt(middle.before.start - 1)))
    const extra = Number(/[\udc00-\udfff]/.test(before.charAt(middle.before.end)))
    return [[start, middle.before.end + extra, start, middle.after.end + extra]]
  }
  const [a, b] = [before.match(WORD) ?? [], after.match(WORD) ?? []]
  const [aAt, bAt] = [offsetsOf(a), offsetsOf(b)]
  const middle = trim(a, b)
  const changes: WordChange[] = []
  for (const edit of fewestEdits(a, b, middle, deadline) ?? [middle]) {
    const last = changes.at(-1)
    const [start, end] = [aAt[edit.before.start]!, aAt[edit.before.end]!]
    // A lone space between two changed words reads better as part of one change.
    if (last && /^[ \t]$/.test(before.slice(last[1], start))) {
      changes[changes.length - 1] = [last[0], end, last[2], bAt[edit.after.end]!]
    } else changes.push([start, end, bAt[edit.after.start]!, bAt[edit.after.end]!])
  }
  return changes
}

function helpfulChanges(before: string, after: string, deadline: number): WordChange[] {
  if (before === after) return []
  const changes = compareWords(before, after, deadline)
  const shared = changes.reduce((left, [start, end]) => left - (end - start), before.length)
  return shared >= MIN_SHARED * Math.min(before.length, after.length) ? changes : []
}

/** The words that differ between the two sides of a hunk, given as lines. */
export function wordChanges(before: readonly string[], after: readonly string[], deadline: number): WordChange[] {
  if (before.length === 0 || after.length === 0 || performance.now() >= deadline) return []
  const [a, b] = [before.join(''), after.join('')]
  if (Math.max(a.length, b.length) <= MAX_WORD_DIFF_CHARS || before.length !== after.length) {
    return helpfulChanges(a, b, deadline)
  }
  // A long block that kept its line count is usually the same small edit on every line.
  const [aAt, bAt] = [offsetsOf(before), offsetsOf(after)]
  return before.flatMap((line, at) => {
    if (performance.now() >= deadline) return []
    const [aStart, bStart] = [aAt[at]!, bAt[at]!]
    return helpfulChanges(line, after[at]!, deadline).map(([aFrom, aTo, bFrom, bTo]): WordChange => [
      aStart + aFrom,
      aStart + aTo,
      bStart + bFrom,
      bStart + bTo,
    ])
  })
}
