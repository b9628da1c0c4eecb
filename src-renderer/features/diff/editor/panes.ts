import type { Hunk, Range, TextDiff } from '../../../../src-main/contract/diff.ts'

export type Side = 'before' | 'after'

export interface Row {
  readonly text: string
  /** Its line numbers, counted from 1. A changed line has only its own side's. */
  readonly before?: number
  readonly after?: number
  /** Its place in the unified layout, which orders rows across panes. */
  readonly order: number
  /** Changed words, as offsets into `text`. */
  readonly words?: readonly Range[]
  /** It ends its file without a newline, and the other side does not. */
  readonly unterminated?: true
  /** The other pane shows this line with different whitespace, which is being ignored. */
  readonly respaced?: true
}

/** What one editor shows. */
export interface Pane {
  readonly rows: readonly Row[]
  readonly numbered: readonly Side[]
  /** The rows of each of the engine's hunks, in the same order. */
  readonly hunks: readonly Range[]
}

export const CONTEXT_ROWS = 3
/** A fold's own bar takes more than a row, so hiding fewer saves nothing. */
export const MIN_FOLDED_ROWS = 4
export const STEP_ROWS = 20

const INVISIBLE: Readonly<Record<number, string>> = { 0x0d: 'CR', 0xfeff: 'BOM' }

export const nameOfInvisible = (code: number): string =>
  INVISIBLE[code] ?? `U+${code.toString(16).toUpperCase().padStart(4, '0')}`

const BOM = '\ufeff'

function linesOf(text: string): string[] {
  const lines = text.split('\n')
  if (lines.at(-1) === '') lines.pop()
  return lines
}

/** A carriage return or byte order mark shows only where it is what changed. */
function displayed(
  line: string,
  isFirst: boolean,
  words: readonly Range[],
  isAllCrlf = false,
): Pick<Row, 'text' | 'words'> {
  const start = isFirst && line.startsWith(BOM) && words[0]?.start !== 0 ? 1 : 0
  const end = line.length - (line.endsWith('\r') && (isAllCrlf || words.at(-1)?.end !== line.length) ? 1 : 0)
  const text = line.slice(start, end)
  const shown = words
    .filter((word) => word.start < end)
    .map((word) => ({ start: word.start - start, end: Math.min(word.end, end) - start }))
  return { text, words: shown.length > 0 ? shown : undefined }
}

/** Cuts a hunk's word changes at line ends. */
function wordsByLine(hunk: Hunk, side: Side, lines: readonly string[]): Range[][] {
  const words = hunk.words.map(([a, b, c, d]) => (side === 'before' ? { start: a, end: b } : { start: c, end: d }))
  let next = 0
  let offset = 0
  return lines.map((line) => {
    const cut: Range[] = []
    for (let word = words[next]; word && word.start <= offset + line.length; word = words[++next]) {
      const [start, end] = [Math.max(word.start - offset, 0), Math.min(word.end - offset, line.length)]
      if (start < end) cut.push({ start, end })
      if (word.end > offset + line.length + 1) break
    }
    offset += line.length + 1
    return cut
  })
}

/** Both sides in one pane. Lines that differ only in ignored whitespace show their later text. */
export function unifiedPane(diff: TextDiff): Pane {
  const lines = { before: linesOf(diff.before.text), after: linesOf(diff.after.text) }
  const isOpenEnded = (side: Side): boolean => diff[side].text !== '' && !diff[side].text.endsWith('\n')
  const endsDiffer = isOpenEnded('before') !== isOpenEnded('after') && lines.before.length * lines.after.length > 0
  const isUnended = (side: Side, number: number): boolean => number === lines[side].length && isOpenEnded(side)
  const changedIn = (hunk: Hunk, side: Side): string[] =>
    lines[side].slice(hunk[side].lines.start, hunk[side].lines.end)
  const hasOnlyCrlf = (hunk: Hunk, side: Side): boolean =>
    changedIn(hunk, side).every((line, at) => line.endsWith('\r') !== isUnended(side, hunk[side].lines.start + at + 1))
  const rows: Row[] = []
  const next = { before: 0, after: 0 }

  function addUnchanged(until: number): void {
    while (next.after < until) {
      const { text } = displayed(lines.after[next.after]!, next.after === 0, [])
      rows.push({ text, before: ++next.before, after: ++next.after, order: rows.length })
    }
  }

  function addChanged(hunk: Hunk, side: Side, isAllCrlf: boolean): void {
    const changed = changedIn(hunk, side)
    wordsByLine(hunk, side, changed).forEach((words, at) => {
      const number = ++next[side]
      const { text, words: shown } = displayed(changed[at]!, number === 1, words, isAllCrlf)
      const [before, after] = side === 'before' ? [number, undefined] : [undefined, number]
      const row: Row = { text, before, after, order: rows.length, words: shown }
      rows.push(endsDiffer && isUnended(side, number) ? { ...row, unterminated: true } : row)
    })
  }

  const hunks = diff.hunks.map((hunk) => {
    addUnchanged(hunk.after.lines.start)
    const start = rows.length
    // A change that spans lines takes in their endings, though none of them has changed.
    const isAllCrlf = hasOnlyCrlf(hunk, 'before') && hasOnlyCrlf(hunk, 'after')
    addChanged(hunk, 'before', isAllCrlf)
    addChanged(hunk, 'after', isAllCrlf)
    return { start, end: rows.length }
  })
  addUnchanged(lines.after.length)
  const numbered = (['before', 'after'] as const).filter((side) => lines[side].length > 0)
  return { rows, numbered, hunks }
}

/** Each pane holds its own side's text. */
export function splitPanes(diff: TextDiff): Pane[] {
  const { rows } = unifiedPane(diff)
  const earlier = linesOf(diff.before.text)
  function asBefore(row: Row): Row {
    if (changeOf(row)) return row
    const { text } = displayed(earlier[row.before! - 1]!, row.before === 1, [])
    return text === row.text ? row : { ...row, text, respaced: true }
  }
  return (['before', 'after'] as const).map((side) => ({
    rows: rows.filter((row) => row[side] !== undefined).map((row) => (side === 'before' ? asBefore(row) : row)),
    numbered: [side],
    hunks: diff.hunks.map((hunk) => hunk[side].lines),
  }))
}

/** One version, with nothing marked. */
export function plainPane(text: string): Pane {
  const rows = linesOf(text).map((line, order) => ({
    ...displayed(line, order === 0, []),
    before: order + 1,
    after: order + 1,
    order,
  }))
  return { rows, numbered: ['after'], hunks: [] }
}

export const changeOf = (row: Row): 'added' | 'removed' | null =>
  row.before === undefined ? 'added' : row.after === undefined ? 'removed' : null
