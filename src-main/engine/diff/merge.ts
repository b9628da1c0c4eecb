// Three-way merge of lines. Bytes are only ever copied, so line endings and encodings come through as they were.
import type { Range } from '../../contract/diff.ts'
import { type Edit, lengthOf } from './edits.ts'
import { bytesOf, editsBetween, endsOpen, isFiller, keysOf, readTexts, type Text } from './exact-text.ts'
import type { NotText } from './plain-lines.ts'

interface SideEdit extends Edit {
  readonly side: Text
}

function shareALine(first: readonly string[], second: readonly string[]): boolean {
  const lines = new Set(first)
  return second.some((line) => line.trim() !== '' && lines.has(line))
}

/** Edits that only touch have one clear order, unless both insert there, or both may be making the same change. */
function clash(base: Text, first: SideEdit, second: SideEdit): boolean {
  if (first.before.end !== second.before.start) return first.before.end > second.before.start
  return (
    lengthOf(first.before) + lengthOf(second.before) === 0 ||
    endsOpen(first.side, first.after) ||
    shareALine(keysOf(first.side, first.after), keysOf(second.side, second.after)) ||
    shareALine(keysOf(base, first.before), keysOf(base, second.before))
  )
}

interface Region {
  readonly start: number
  end: number
  readonly edits: SideEdit[]
}

/** The stretches of `base` that either side changed, with edits that clash in one. */
function regionsOf(base: Text, sides: readonly Text[], passMs: number): Region[] {
  const edits = sides
    .flatMap((side) => editsBetween(base, side, passMs).map((edit) => ({ ...edit, side })))
    .sort((a, b) => a.before.start - b.before.start || a.before.end - b.before.end)
  const regions: Region[] = []
  const latest = new Map<Text, SideEdit>()
  for (const edit of edits) {
    const open = regions.at(-1)
    const rival = [...latest.values()].find(({ side }) => side !== edit.side)
    if (open && rival && clash(base, rival, edit)) {
      open.edits.push(edit)
      open.end = Math.max(open.end, edit.before.end)
    } else regions.push({ ...edit.before, edits: [edit] })
    latest.set(edit.side, edit)
  }
  return regions
}

/** Lines of one of the texts. */
interface Piece {
  readonly text: Text
  readonly lines: Range
}

/** What one side made of a region. Undefined if it left it alone. */
function versionOf({ start, end, edits }: Region, side: Text): Piece | undefined {
  const own = edits.filter((edit) => edit.side === side)
  const [first, last] = [own[0], own.at(-1)]
  if (!first || !last) return undefined
  const lines = {
    start: first.after.start - (first.before.start - start),
    end: last.after.end + (end - last.before.end),
  }
  return { text: side, lines }
}

/** A stretch of the file: as it is now, and as each way of settling conflicts leaves it. */
interface Slot extends Record<'now' | 'reverted', Piece> {
  kept: Piece
}

const wordsOf = ({ text, lines }: Piece): string[] =>
  keysOf(text, lines).flatMap((key) => (isFiller(key) ? [] : key.trim()))

/** Where moved lines would leave their new place but a conflict bars their old one, leaving is part of the conflict. */
function keepMovedLines(slots: readonly Slot[]): void {
  const returning = new Set(slots.flatMap(({ reverted }) => wordsOf(reverted)))
  for (;;) {
    const kept = new Set(slots.flatMap((slot) => wordsOf(slot.kept)))
    const losing = slots.filter(({ now }) => wordsOf(now).some((line) => returning.has(line) && !kept.has(line)))
    if (losing.length === 0) return
    for (const slot of losing) slot.kept = slot.now
  }
}

export interface Merged {
  /** With every conflict settled for `current`. */
  readonly kept: Uint8Array
  /** With every conflict settled for `older`. Null when there is none. */
  readonly reverted: Uint8Array | null
}

/** Makes in `current` the change that leads from `base` to `older`. */
export function mergeText(contents: Record<'current' | 'base' | 'older', Buffer>, passMs: number): Merged | NotText {
  const texts = readTexts(contents)
  if (typeof texts === 'string') return texts
  const { current, base, older } = texts
  const mark = current.mark.equals(base.mark) ? older.mark : current.mark
  const slots: Slot[] = []
  const bytes = ({ text, lines }: Piece): Buffer => bytesOf(text, lines)
  const leave = (start: number, end: number): void => {
    const now = { text: base, lines: { start, end } }
    slots.push({ now, kept: now, reverted: now })
  }
  let isClean = true
  let line = 0
  for (const region of regionsOf(base, [current, older], passMs)) {
    leave(line, region.start)
    const [ours, theirs] = [versionOf(region, current), versionOf(region, older)]
    if (ours && theirs && !bytes(ours).equals(bytes(theirs))) isClean = false
    slots.push({ now: ours ?? { text: base, lines: region }, kept: (ours ?? theirs)!, reverted: (theirs ?? ours)! })
    line = region.end
  }
  leave(line, base.keys.length)
  if (!isClean) keepMovedLines(slots)
  const whole = (way: 'kept' | 'reverted'): Buffer => Buffer.concat([mark, ...slots.map((slot) => bytes(slot[way]))])
  return { kept: whole('kept'), reverted: isClean ? null : whole('reverted') }
}
