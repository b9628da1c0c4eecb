/** `TextDecoder` labels. Each keeps no state between lines, so any run of whole lines can be spliced as bytes. */
export const ENCODINGS = [
  'utf-8',
  'utf-16le',
  'utf-16be',
  'gb18030',
  'big5',
  'shift_jis',
  'euc-jp',
  'euc-kr',
  'windows-1250',
  'windows-1251',
  'windows-1252',
] as const

export type Encoding = (typeof ENCODINGS)[number]

/** `auto` tells each content's encoding from its bytes. */
export const ENCODING_CHOICES = ['auto', ...ENCODINGS] as const

export type EncodingChoice = (typeof ENCODING_CHOICES)[number]

/** How a content was read. */
export interface Reading {
  readonly encoding: Encoding
  /** The encoding is a guess, and another fits about as well. Say so, and let the user pick one. */
  readonly unsure: boolean
}

/** `[start, end)`, counted from 0. */
export interface Range {
  readonly start: number
  readonly end: number
}

export interface HunkSide {
  /** A line ends with, and includes, its line feed. */
  readonly lines: Range
  /** The same lines in the stored content. Swapping one side's bytes for the other's applies or reverts the hunk. */
  readonly bytes: Range
}

/** Words that differ, as string offsets from the start of the hunk's text on each side. */
export type WordChange = readonly [beforeStart: number, beforeEnd: number, afterStart: number, afterEnd: number]

export interface Hunk {
  readonly before: HunkSide
  readonly after: HunkSide
  /** Empty where the lines have too little in common for marks to help. */
  readonly words: readonly WordChange[]
}

export type LineEnding = 'lf' | 'crlf' | 'mixed' | 'none'

export interface TextSide extends Reading {
  /** Decoded, with its line endings and byte order mark. */
  readonly text: string
  readonly lineEnding: LineEnding
  /** Some bytes are not valid in the encoding. They show as U+FFFD, but are still compared exactly. */
  readonly malformed: boolean
}

export interface TextDiff {
  readonly kind: 'text'
  readonly before: TextSide
  readonly after: TextSide
  readonly hunks: readonly Hunk[]
  /** The search for the smallest diff ran out of time, so hunks may include unchanged lines. None is missing. */
  readonly coarse: boolean
  readonly onlyLineEndings: boolean
}

export type FileDiff =
  | TextDiff
  /** Each side in base64, for the window to show as an image. */
  | { readonly kind: 'bytes'; readonly before: string | null; readonly after: string | null }
  | { readonly kind: 'binary' | 'too-large'; readonly beforeSize: number | null; readonly afterSize: number | null }

/** The most diffs that one request may ask for. */
export const MAX_DIFFS_AT_ONCE = 32
/** The most content that they may have between them, unless there is only one. */
export const MAX_BYTES_DIFFED_AT_ONCE = 128 * 1024
/** How many files' lines one request may count. */
export const MAX_COUNTS_AT_ONCE = 200
