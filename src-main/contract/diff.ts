/** Lines `[start, end)`, counted from 0. A line includes its line ending. */
export interface LineRange {
  readonly start: number
  readonly end: number
}

export interface Hunk {
  readonly before: LineRange
  readonly after: LineRange
}

export type FileDiff =
  | { readonly kind: 'text'; readonly before: string; readonly after: string; readonly hunks: readonly Hunk[] }
  | { readonly kind: 'binary' | 'too-large'; readonly beforeSize: number | null; readonly afterSize: number | null }
