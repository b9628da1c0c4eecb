import type { Range } from '../../contract/diff.ts'
import { type Edit, lengthOf } from './edits.ts'

/** Far enough for a doc comment and a closing brace; a run of identical lines has no better place further on. */
const MAX_SLIDE_LINES = 50

/** How poorly a block would start or end just above line `at`. Blocks part after blank lines and at low indents. */
function boundaryCost(lines: readonly string[], at: number): number {
  const [above, below] = [lines[at - 1], lines[at]]
  if (above === undefined || below === undefined) return -2
  const indent = below.search(/\S/)
  return (indent === -1 ? 2 : indent) + (/^\s*[)\]}]/.test(below) ? 4 : 0) - (above.trim() === '' ? 2 : 0)
}

/** How far to move `block`, which leaves the same text wherever it lies between `min` and `max`. */
function bestShift(lines: readonly string[], { start, end }: Range, min: number, max: number): number {
  let first = 0
  while (first > min && lines[start + first - 1] === lines[end + first - 1]) first--
  let last = 0
  while (last < max && lines[start + last] === lines[end + last]) last++
  const cost = (shift: number): number => boundaryCost(lines, start + shift) + boundaryCost(lines, end + shift)
  let best = last
  for (let shift = last - 1; shift >= first; shift--) if (cost(shift) < cost(best)) best = shift
  return best
}

/** Moves each added or removed block to where a reader expects it: around a function, not from one's end to the next's. */
export function slideEdits(before: readonly string[], after: readonly string[], edits: readonly Edit[]): Edit[] {
  // One unchanged line stays between neighbours, so that hunks never touch.
  let floor = 0
  return edits.map((edit, index) => {
    const ceiling = (edits[index + 1]?.before.start ?? before.length + 1) - 1
    const min = Math.max(floor - edit.before.start, -MAX_SLIDE_LINES)
    const max = Math.min(ceiling - edit.before.end, MAX_SLIDE_LINES)
    let shift = 0
    if (lengthOf(edit.before) === 0) shift = bestShift(after, edit.after, min, max)
    else if (lengthOf(edit.after) === 0) shift = bestShift(before, edit.before, min, max)
    const moved = ({ start, end }: Range): Range => ({ start: start + shift, end: end + shift })
    floor = edit.before.end + shift + 1
    return { before: moved(edit.before), after: moved(edit.after) }
  })
}
