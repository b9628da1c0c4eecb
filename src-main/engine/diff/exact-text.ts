// Lines as a merge needs them: each keeps its exact bytes, line ending included.
import type { Encoding, Range } from '../../contract/diff.ts'
import { type Edit, findEdits, lengthOf } from './edits.ts'
import { MAX_LINES } from './limits.ts'
import { type Lines, splitLines } from './lines.ts'
import type { NotText } from './plain-lines.ts'
import { slideEdits } from './slide.ts'

const MARKS: readonly (readonly [Encoding, Buffer])[] = [
  ['utf-8', Buffer.from([0xef, 0xbb, 0xbf])],
  ['utf-16le', Buffer.from([0xff, 0xfe])],
  ['utf-16be', Buffer.from([0xfe, 0xff])],
]

export interface Text extends Lines {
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

export function readTexts<Name extends string>(contents: Record<Name, Buffer>): Record<Name, Text> | NotText {
  const texts = {} as Record<Name, Text>
  for (const name in contents) {
    const text = readText(contents[name])
    if (typeof text === 'string') return text
    texts[name] = text
  }
  return new Set(Object.values<Text>(texts).map(({ encoding }) => encoding)).size > 1 ? 'binary' : texts
}

export const bytesOf = ({ body, offsets }: Text, { start, end }: Range): Buffer =>
  body.subarray(offsets[start], offsets[end])
export const keysOf = ({ keys }: Text, { start, end }: Range): string[] => keys.slice(start, end)
export const endsOpen = ({ keys }: Text, lines: Range): boolean =>
  lengthOf(lines) > 0 && !keys[lines.end - 1]!.endsWith('\n')

export const editsBetween = (from: Text, to: Text, passMs: number): Edit[] =>
  slideEdits(from.keys, to.keys, findEdits(from.keys, to.keys, passMs).edits)

export const isFiller = (key: string): boolean => /^[\s()[\]{};,]*$/.test(key)
