// The stream as a flat list: each file is a header and then small blocks, so a long file costs no more than many short ones.
import type { Range } from '../../../src-main/contract/diff.ts'
import type { Change } from '../../../src-main/contract/files.ts'
import { CONTEXT_ROWS, MIN_FOLDED_ROWS, type Pane } from '../diff/editor/panes.ts'
import { sidesOf } from '../diff/notices.ts'
import type { Loaded } from './loader.ts'
import type { Strip } from './props.ts'

/** As in the style sheet. */
export const HEADER_HEIGHT = 32
const LINE_HEIGHT = 20
const CAPTION_HEIGHT = 24
const BLOCK_LINES = 16
/** Of a longer line, only the part around its change is drawn. */
export const MAX_LINE_CHARS = 2000
const ESTIMATES = { header: HEADER_HEIGHT, pending: HEADER_HEIGHT + 120, about: 0, fold: 24, strip: 32 }

/** The rows of the pane that stand on one line: one, or two side by side of which one may be missing. */
export type Line = readonly (number | undefined)[]

type Content =
  /** `pending` is the header of a file that waits for its diff, with room for that. */
  | { readonly kind: 'header' | 'pending' | 'about' }
  | { readonly kind: 'lines'; readonly lines: readonly Line[]; readonly hunk?: number; readonly startsHunk?: boolean }
  /** `hidden` counts lines of the earlier file, which stay the same while the later one changes. */
  | { readonly kind: 'fold'; readonly hidden: Range; readonly hasAbove: boolean; readonly hasBelow: boolean }
  | { readonly kind: 'strip'; readonly strip: Strip }

export type Item = Content & { readonly key: string; readonly path: string }

/** All that decides a file's items. */
export interface FileInput {
  readonly change: Change
  /** It has left the changes, and stays only for its strips. */
  readonly isGone: boolean
  readonly isOpen: boolean
  readonly loaded: Loaded | undefined
  readonly strips: readonly Strip[] | undefined
  /** Lines of the earlier file that the user has unfolded. */
  readonly revealed: readonly Range[] | undefined
  readonly split: boolean
  readonly fold: boolean
}

export interface StreamFile extends FileInput {
  /** The header comes first. */
  readonly items: readonly Item[]
}

/** Right for the usual item, since each one that measures otherwise has the stream laid out again. */
export const estimateOf = (item: Item, hasCaptions: boolean): number =>
  item.kind === 'lines'
    ? item.lines.length * LINE_HEIGHT + (hasCaptions && item.startsHunk ? CAPTION_HEIGHT : 0)
    : ESTIMATES[item.kind]

/** Whether there are two contents to compare. */
export function hasContent(change: Change): boolean {
  const { before, after, plain } = sidesOf(change)
  return !plain && (before ?? after) !== null
}

export const isPending = ({ change, loaded, isGone }: FileInput): boolean => !isGone && !loaded && hasContent(change)

/** A file that changed again while out of view still has its old diff. */
export function isUpToDate({ change, loaded }: FileInput): boolean {
  if (!loaded) return false
  const [then, now] = [sidesOf(loaded.change), sidesOf(change)]
  return then.before?.hash === now.before?.hash && then.after?.hash === now.after?.hash
}

type Add = (key: string, content: Content) => void

function addText({ loaded, strips = [], revealed = [], split, fold }: FileInput, pane: Pane, add: Add): void {
  const { rows, hunks } = pane
  const sideBySide = split && pane.numbered.length === 2
  const waiting = strips.toSorted((a, b) => a.hunk.before.lines.start - b.hunk.before.lines.start)
  const shown = [
    ...revealed,
    ...strips.map(({ hunk: { before } }) => ({
      start: before.lines.start - CONTEXT_ROWS,
      end: before.lines.end + CONTEXT_ROWS,
    })),
  ]
  const lineOf = (row: number): number => rows[row]!.before! - 1
  const isStripDue = (line: number): boolean => waiting[0] !== undefined && waiting[0].hunk.before.lines.start <= line
  function addStrips(line: number): void {
    while (isStripDue(line)) add(`strip ${waiting[0]!.id}`, { kind: 'strip', strip: waiting.shift()! })
  }

  function addUnchanged(start: number, end: number): void {
    const [first, last] = [start > 0 ? start + CONTEXT_ROWS : 0, end < rows.length ? end - CONTEXT_ROWS : end]
    const mayHide = (row: number): boolean =>
      fold &&
      row >= first &&
      row < last &&
      !shown.some((range) => range.start <= lineOf(row) && lineOf(row) < range.end)
    let block: Line[] | undefined
    for (let row = start; row < end;) {
      const line = lineOf(row)
      let until = row
      while (mayHide(until)) until++
      const isFolded = until - row >= MIN_FOLDED_ROWS
      if (isFolded || isStripDue(line) || line % BLOCK_LINES === 0) block = undefined
      addStrips(line)
      if (isFolded) {
        const hidden = { start: line, end: line + until - row }
        add(`fold ${line}`, { kind: 'fold', hidden, hasAbove: row > 0, hasBelow: until < rows.length })
        row = until
      } else {
        if (!block) add(`same ${line}`, { kind: 'lines', lines: (block = []) })
        block.push(sideBySide ? [row, row] : [row])
        row++
      }
    }
  }

  hunks.forEach(({ start, end }, hunk) => {
    addUnchanged(hunks[hunk - 1]?.end ?? 0, start)
    const earlier = loaded!.text!.diff.hunks[hunk]!.before.lines
    addStrips(earlier.start)
    const removed = earlier.end - earlier.start
    const added = end - start - removed
    const lines = Array.from({ length: sideBySide ? Math.max(removed, added) : end - start }, (_, at): Line => {
      if (!sideBySide) return [start + at]
      return [at < removed ? start + at : undefined, at < added ? start + removed + at : undefined]
    })
    for (let at = 0; at < lines.length; at += BLOCK_LINES) {
      const block = lines.slice(at, at + BLOCK_LINES)
      add(`hunk ${earlier.start} ${at}`, { kind: 'lines', lines: block, hunk, startsHunk: at === 0 })
    }
  })
  addUnchanged(hunks.at(-1)!.end, rows.length)
  addStrips(Infinity)
}

function itemsOf(file: FileInput): Item[] {
  const { change, isGone, isOpen, loaded, strips = [] } = file
  const { path } = change
  const isWaiting = isOpen && isPending(file)
  const items: Item[] = [{ key: path, path, kind: isWaiting ? 'pending' : 'header' }]
  const add: Add = (key, content) => void items.push({ key: `${path}\0${key}`, path, ...content })
  if (isOpen && !isGone && !isWaiting) add('about', { kind: 'about' })
  if (isOpen && loaded?.text) addText(file, loaded.text.pane, add)
  else for (const strip of strips) add(`strip ${strip.id}`, { kind: 'strip', strip })
  return items
}

const built = new WeakMap<Loaded, StreamFile>()

/** A loaded file is the same object for the same input, so that one file's arrival neither rebuilds nor redraws the others. */
export function fileOf(input: FileInput): StreamFile {
  const known = input.loaded && built.get(input.loaded)
  const isSame =
    known?.change === input.change &&
    known.isOpen === input.isOpen &&
    known.isGone === input.isGone &&
    known.strips === input.strips &&
    known.revealed === input.revealed &&
    known.split === input.split &&
    known.fold === input.fold
  if (isSame) return known
  const file = { items: itemsOf(input), ...input }
  if (input.loaded) built.set(input.loaded, file)
  return file
}
