import { diffArrays } from 'diff'
import type { Range } from '../../contract/diff.ts'

/** Items `before` of one sequence are replaced by items `after` of the other. */
export interface Edit {
  readonly before: Range
  readonly after: Range
}

export interface Edits {
  readonly edits: readonly Edit[]
  /** They still turn one sequence into the other, but may not be the fewest that do. */
  readonly coarse: boolean
}

export const lengthOf = ({ start, end }: Range): number => end - start

const editOf = (beforeStart: number, beforeEnd: number, afterStart: number, afterEnd: number): Edit => ({
  before: { start: beforeStart, end: beforeEnd },
  after: { start: afterStart, end: afterEnd },
})

/** Without the items that both sides start and end with. */
export function trim(before: ArrayLike<string>, after: ArrayLike<string>, within?: Edit): Edit {
  let { start: a, end: aEnd } = within?.before ?? { start: 0, end: before.length }
  let { start: b, end: bEnd } = within?.after ?? { start: 0, end: after.length }
  for (; a < aEnd && b < bEnd && before[a] === after[b]; a++) b++
  for (; a < aEnd && b < bEnd && before[aEnd - 1] === after[bEnd - 1]; aEnd--) bEnd--
  return editOf(a, aEnd, b, bEnd)
}

/** Null when the deadline passes first. */
export function fewestEdits(
  before: readonly string[],
  after: readonly string[],
  within: Edit,
  deadline: number,
): Edit[] | null {
  const lengths = [lengthOf(within.before), lengthOf(within.after)]
  if (lengths.includes(0)) return lengths.some((length) => length > 0) ? [within] : []
  const timeout = deadline - performance.now()
  if (timeout <= 0) return null
  const runs = diffArrays(
    before.slice(within.before.start, within.before.end),
    after.slice(within.after.start, within.after.end),
    { timeout },
  )
  if (!runs) return null
  const edits: Edit[] = []
  let a = within.before.start
  let b = within.after.start
  let open: Edit | undefined
  for (const { added, removed, count } of runs) {
    const from = open ?? editOf(a, a, b, b)
    if (!added) a += count
    if (!removed) b += count
    if (open && (added || removed)) edits.pop()
    open = added || removed ? editOf(from.before.start, a, from.after.start, b) : undefined
    if (open) edits.push(open)
  }
  return edits
}

/** Each item's position, or -1 where it occurs more than once. */
function uniquePositions(items: readonly string[], { start, end }: Range): Map<string, number> {
  const positions = new Map<string, number>()
  for (let at = start; at < end; at++) positions.set(items[at]!, positions.has(items[at]!) ? -1 : at)
  return positions
}

interface Anchor {
  readonly a: number
  readonly b: number
  readonly previous: Anchor | undefined
}

/** The stretches between the longest in-order chain of items that occur once on each side. Takes n log n. */
function gapsBetweenAnchors(before: readonly string[], after: readonly string[], within: Edit): Edit[] {
  const inAfter = uniquePositions(after, within.after)
  const chainEnds: Anchor[] = []
  for (const [item, a] of uniquePositions(before, within.before)) {
    const b = inAfter.get(item) ?? -1
    if (a === -1 || b === -1) continue
    let low = 0
    for (let high = chainEnds.length; low < high;) {
      const middle = (low + high) >> 1
      if (chainEnds[middle]!.b < b) low = middle + 1
      else high = middle
    }
    chainEnds[low] = { a, b, previous: chainEnds[low - 1] }
  }
  const gaps: Edit[] = []
  let end = { a: within.before.end, b: within.after.end }
  for (let anchor = chainEnds.at(-1); anchor; anchor = anchor.previous) {
    gaps.push(editOf(anchor.a + 1, end.a, anchor.b + 1, end.b))
    end = anchor
  }
  gaps.push(editOf(within.before.start, end.a, within.after.start, end.b))
  return gaps.reverse()
}

/** The fewest edits if `passMs` is enough to find them; otherwise the best that a second such pass finds. */
export function findEdits(before: readonly string[], after: readonly string[], passMs: number): Edits {
  const changed = trim(before, after)
  const fewest = fewestEdits(before, after, changed, performance.now() + passMs)
  if (fewest) return { edits: fewest, coarse: false }
  const deadline = performance.now() + passMs
  const edits = gapsBetweenAnchors(before, after, changed)
    .map((gap) => trim(before, after, gap))
    .flatMap((gap) => fewestEdits(before, after, gap, deadline) ?? [gap])
  return { edits, coarse: true }
}
