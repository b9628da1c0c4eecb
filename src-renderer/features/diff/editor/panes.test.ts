import fc from 'fast-check'
import { expect, it } from 'vitest'
import { diffText } from '../../../../src-main/engine/diff/text-diff.ts'
import { findMatches, MAX_MATCHES } from './matches.ts'
import { changeOf, plainPane, splitPanes, unifiedPane } from './panes.ts'

const compare = (before, after, ignoreWhitespace = false) =>
  diffText(Buffer.from(before), Buffer.from(after), { encoding: 'utf-8', ignoreWhitespace }, 60_000)

/** Each row as a patch would print it, with changed words in brackets. */
const drawn = ({ rows }) =>
  rows.map((row) => {
    const text = (row.words ?? []).reduceRight(
      (line, { start, end }) => `${line.slice(0, start)}[${line.slice(start, end)}]${line.slice(end)}`,
      row.text,
    )
    return { added: '+', removed: '-', null: ' ' }[changeOf(row)] + text + (row.unterminated ? '∅' : '')
  })

it('shows every line of both sides, and marks exactly the lines of the hunks', () => {
  const text = fc
    .array(fc.constantFrom('a', 'b ', '中', '\n', '\n'), { maxLength: 50, size: 'max' })
    .map((parts) => parts.join(''))
  fc.assert(
    fc.property(text, text, (before, after) => {
      const diff = compare(before, after)
      splitPanes(diff).forEach(({ rows, hunks }, pane) => {
        const lines = [before, after][pane].match(/[^\n]*\n|[^\n]+/g) ?? []
        expect(rows.map((row) => row.text)).toEqual(lines.map((line) => line.replace('\n', '')))
        rows.forEach((row, at) => {
          expect(changeOf(row) !== null).toBe(hunks.some(({ start, end }) => start <= at && at < end))
          const edges = [0, ...(row.words ?? []).flatMap(({ start, end }) => [start, end]), row.text.length]
          expect(edges).toEqual(edges.toSorted((a, b) => a - b))
        })
      })
    }),
    { seed: 3, numRuns: 500 },
  )
})

it('marks words across the lines of a hunk', () => {
  expect(drawn(unifiedPane(compare('keep\nlet a = 1\nlet b = 2\n', 'keep\nlet a = 5\nlet c = 2\n')))).toEqual([
    ' keep',
    '-let a = [1]',
    '-let [b] = 2',
    '+let a = [5]',
    '+let [c] = 2',
  ])
})

it('shows a file with a byte order mark and CRLF like a clean one', () => {
  expect(drawn(unifiedPane(compare('\ufeffx = 1\r\ny\r\n', '\ufeffx = 2\r\ny\r\n')))).toEqual(
    drawn(unifiedPane(compare('x = 1\ny\n', 'x = 2\ny\n'))),
  )
  expect(drawn(unifiedPane(compare('let old\r\nend', 'let a\r\n\r\nc\r\nend')))).toEqual(
    drawn(unifiedPane(compare('let old\nend', 'let a\n\nc\nend'))),
  )
  expect(drawn(unifiedPane(compare('x\nlet old\r\nend\r\n', 'x\nlet a\r\n\r\nc\r\nend\r\n')))).toEqual(
    drawn(unifiedPane(compare('x\nlet old\nend\n', 'x\nlet a\n\nc\nend\n'))),
  )
  expect(drawn(plainPane('\ufeffa\r\nb\r\n'))).toEqual([' a', ' b'])
})

it('shows invisible characters where they are the change', () => {
  expect(drawn(unifiedPane(compare('\ufeffab\n', 'ab\r\n')))).toEqual(['-[\ufeff]ab', '+ab[\r]'])
  expect(drawn(unifiedPane(compare('ab', 'ab\r')))).toEqual(['-ab', '+ab[\r]'])
  expect(drawn(unifiedPane(compare('ab\n', 'ab')))).toEqual(['-ab', '+ab∅'])
})

it('shows each side its own text, and finds in both, where whitespace is ignored', () => {
  const panes = splitPanes(compare('\tif (a)\nsame\nold\n', '  if(a)\nsame\nnew\n', true))
  expect(panes.map(({ rows }) => rows[0].text)).toEqual(['\tif (a)', '  if(a)'])
  expect(panes.map(({ rows }) => changeOf(rows[0]))).toEqual([null, null])
  expect(findMatches(panes, 'if (', true)).toEqual([{ pane: 0, row: 0, start: 1, end: 5 }])
})

it('finds literal text in reading order, and counts a line that both panes show once', () => {
  const panes = splitPanes(compare('a.b\nold A.B\naxb\n', 'a.b\nnew a.b\naxb\n'))
  expect(findMatches(panes, 'a.b', false).map(({ pane, row }) => [pane, row])).toEqual([
    [1, 0],
    [0, 1],
    [1, 1],
  ])
  expect(findMatches(panes, 'A.B', true)).toEqual([{ pane: 0, row: 1, start: 4, end: 7 }])
  expect(findMatches([plainPane('x'.repeat(MAX_MATCHES * 2))], 'x', false)).toHaveLength(MAX_MATCHES)
})
