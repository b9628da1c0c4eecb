// Three-way merge of lines. Bytes are only ever copied, so line endings and encodings come through as they were.
import type { ConflictHunk } from '../../contract/conflicts.ts'
import type { Encoding, Range } from '../../contract/diff.ts'
import { type Edit, findEdits, lengthOf } from './edits.ts'
import { CONFLICT_CONTEXT_LINES, MAX_CONFLICT_BYTES, MAX_CONFLICT_HUNKS, MAX_LINES } from './limits.ts'
import { decodeStrictly, lineDecoder, type Lines, splitLines } from './lines.ts'
import type { NotText } from './plain-lines.ts'
import { slideEdits } from './slide.ts'

const MARKS: readonly (readonly [Encoding, Buffer])[] = [
  ['utf-8', Buffer.from([0xef, 0xbb, 0xbf])],
  ['utf-16le', Buffer.from([0xff, 0xfe])],
  ['utf-16be', Buffer.from([0xfe, 0xff])],
]

interface Text extends Lines {
  /** The byte order mark is no part of the first line, or it would move with it. */
  readonly mark: Buffer
  readonly body: Buffer
  /** Every encoding but UTF-16 splits into lines as UTF-8 does. */
  readonly encoding: Encoding
}

function readText(content: Buffer): Text | NotText {
  const [encoding, mark] = MARKS.find(([, bytes]) => bytes.equals(content.subarray(0, bytes.length))) ?? [
    'utf-8',
    Buffer.alloc(0),
  ]
  const body = content.subarray(mark.length)
  const lines = splitLines(body, encoding, MAX_LINES)
  return typeof lines === 'string' ? lines : { ...lines, mark, body, encoding }
}

function readTexts<Name extends string>(contents: Record<Name, Buffer>): Record<Name, Text> | NotText {
  const texts = {} as Record<Name, Text>
  for (const name in contents) {
    const text = readText(contents[name])
    if (typeof text === 'string') return text
    texts[name] = text
  }
  return new Set(Object.values<Text>(texts).map(({ encoding }) => encoding)).size > 1 ? 'binary' : texts
}

const bytesOf = ({ body, offsets }: Text, { start, end }: Range): Buffer => body.subarray(offsets[start], offsets[end])
const keysOf = ({ keys }: Text, { start, end }: Range): string[] => keys.slice(start, end)
const endsOpen = ({ keys }: Text, lines: Range): boolean => lengthOf(lines) > 0 && !keys[lines.end - 1]!.endsWith('\n')

const editsBetween = (from: Text, to: Text, passMs: number): Edit[] =>
  slideEdits(from.keys, to.keys, findEdits(from.keys, to.keys, passMs).edits)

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

const isFiller = (key: string): boolean => /^[\s()[\]{};,]*$/.test(key)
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

/** A conflict's lines as bytes of the two versions. */
export interface PlacedHunk {
  readonly shown: ConflictHunk
  readonly kept: Range
  readonly reverted: Range
  /** What goes between the two when both stay: a line ending, where the kept lines end the file without one. */
  readonly joint: readonly number[]
}

function lineEndingOf({ keys, encoding }: Text): Buffer {
  const ending = keys[0]?.endsWith('\r\n') ? '\r\n' : '\n'
  if (encoding === 'utf-8') return Buffer.from(ending)
  return encoding === 'utf-16le' ? Buffer.from(ending, 'utf16le') : Buffer.from(ending, 'utf16le').swap16()
}

/** A guess that only decides how the lines are shown. */
const shownEncoding = ({ body, encoding }: Text): Encoding =>
  encoding === 'utf-8'
    ? ((['utf-8', 'gb18030'] as const).find((each) => decodeStrictly(body, each) !== null) ?? 'windows-1252')
    : encoding

/** Where the two ways of settling a file differ. Empty where there is too much to go through one by one. */
export function conflictHunks(contents: Record<'kept' | 'reverted', Buffer>, passMs: number): PlacedHunk[] {
  const texts = readTexts(contents)
  if (typeof texts === 'string') return []
  const { kept, reverted } = texts
  const edits: Edit[] = []
  for (const edit of editsBetween(kept, reverted, passMs)) {
    const last = edits.at(-1)
    const gap = last && keysOf(kept, { start: last.before.end, end: edit.before.start })
    // A blank line or a brace that both happen to have does not part one conflict into two.
    if (last && gap?.every(isFiller)) {
      edits[edits.length - 1] = {
        before: { start: last.before.start, end: edit.before.end },
        after: { start: last.after.start, end: edit.after.end },
      }
    } else edits.push(edit)
  }
  if (edits.length > MAX_CONFLICT_HUNKS) return []

  const placed = ({ mark, offsets }: Text, { start, end }: Range): Range => ({
    start: mark.length + offsets[start]!,
    end: mark.length + offsets[end]!,
  })
  const decoderOf = (text: Text): ReturnType<typeof lineDecoder> => lineDecoder(text.body, text, shownEncoding(text))
  const [keptText, revertedText] = [decoderOf(kept), decoderOf(reverted)]
  const hunks: PlacedHunk[] = []
  let size = 0
  for (const { before, after } of edits) {
    const above = { start: Math.max(before.start - CONFLICT_CONTEXT_LINES, 0), end: before.start }
    const below = { start: before.end, end: Math.min(before.end + CONFLICT_CONTEXT_LINES, kept.keys.length) }
    size += bytesOf(kept, { start: above.start, end: below.end }).length + bytesOf(reverted, after).length
    if (size > MAX_CONFLICT_BYTES) return []
    hunks.push({
      shown: {
        line: before.start + 1,
        above: keptText(above).join(''),
        below: keptText(below).join(''),
        kept: keptText(before).join(''),
        reverted: revertedText(after).join(''),
      },
      kept: placed(kept, before),
      reverted: placed(reverted, after),
      joint: endsOpen(kept, before) && lengthOf(after) > 0 ? [...lineEndingOf(kept)] : [],
    })
  }
  return hunks
}

/** The share of the longer text that lies in lines which the other has too, from 0 to 1. */
export function likeness(contents: Record<'first' | 'second', Buffer>): number {
  const texts = readTexts(contents)
  if (typeof texts === 'string') return 0
  const unmatched = new Map<string, number>()
  for (const key of texts.first.keys) unmatched.set(key, (unmatched.get(key) ?? 0) + 1)
  let shared = 0
  for (const key of texts.second.keys) {
    const count = unmatched.get(key) ?? 0
    if (count > 0) shared += key.length
    unmatched.set(key, count - 1)
  }
  return shared / Math.max(1, texts.first.keys.join('').length, texts.second.keys.join('').length)
}
