import { ArrowDown, ArrowUp, Undo2, UnfoldVertical } from 'lucide-react'
import { type CSSProperties, Fragment, memo, type MouseEvent, type ReactNode, use } from 'react'
import type { Range } from '../../../src-main/contract/diff.ts'
import type { Match } from '../diff/editor/matches.ts'
import { changeOf, nameOfInvisible, type Row, splitPanes, STEP_ROWS } from '../diff/editor/panes.ts'
import type { Mark } from '../diff/editor/syntax.ts'
import { useStrings as useDiffStrings } from '../diff/strings.ts'
import { coloursOf, useColourer } from './colours.ts'
import { Send } from './commands.ts'
import { rowsOf, type Selection } from './cursor.ts'
import { type Item, MAX_LINE_CHARS, type StreamFile } from './items.ts'
import type { Loaded } from './loader.ts'
import type { DropAction } from './props.ts'
import { useStrings } from './strings.ts'

/** Controls, zero-width characters and those that reorder text, any of which could hide what a line does. */
// oxlint-disable-next-line no-control-regex -- They are what it looks for.
const INVISIBLE = /([\0-\x08\n-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufff9-\ufffc])/
/** The rest of a wrapped line hangs under this indent. */
const LEADING_SPACES = /^ {0,20}/
const CLIP_LEAD_CHARS = 200
const SIGNS = { added: '+', removed: '−' }

/** Each layer's marks are in order and apart, and nest inside those of the layer before. */
function paint(text: string, start: number, end: number, [marks, ...inner]: readonly (readonly Mark[])[]): ReactNode[] {
  if (start >= end) return []
  if (!marks) {
    const parts = text.slice(start, end).split(INVISIBLE)
    return parts.map((part, at) =>
      at % 2 === 0 ? (
        part
      ) : (
        <span key={`${start} ${at}`} className="diff-invisible">
          {nameOfInvisible(part.charCodeAt(0))}
        </span>
      ),
    )
  }
  const nodes: ReactNode[] = []
  let at = start
  for (const mark of marks) {
    if (mark.end <= start || mark.start >= end) continue
    const from = Math.max(mark.start, start)
    nodes.push(...paint(text, at, from, inner))
    at = Math.min(mark.end, end)
    nodes.push(
      <span key={from} className={mark.className}>
        {paint(text, from, at, inner)}
      </span>,
    )
  }
  return [...nodes, ...paint(text, at, end, inner)]
}

const earlierSides = new WeakMap<Loaded, readonly Row[]>()

/** An unchanged row as the earlier file has it, which differs only where whitespace is ignored. */
function earlierRow(loaded: Loaded, row: Row): Row {
  if (!loaded.ignoreWhitespace) return row
  if (!earlierSides.has(loaded)) earlierSides.set(loaded, splitPanes(loaded.text!.diff)[0]!.rows)
  return earlierSides.get(loaded)![row.before! - 1]!
}

interface LinesProps {
  readonly file: StreamFile
  readonly item: Item & { readonly kind: 'lines' }
  readonly isCurrent: boolean
  readonly selection: Selection | undefined
  readonly dropLabel: string | undefined
  readonly linesLabel: DropAction['linesLabel'] | undefined
  readonly matches: readonly Match[] | undefined
  readonly match: Match | undefined
}

export const Lines = memo(function Lines(props: LinesProps): ReactNode {
  const { file, item, isCurrent, selection, dropLabel, linesLabel, matches, match } = props
  const t = useStrings()
  const { noFinalNewline } = useDiffStrings()
  const send = use(Send)
  const { path, hunk } = item
  const { pane } = file.loaded!.text!
  const colourer = useColourer(path)
  const selected = new Set(selection && rowsOf(selection))
  const maySelect = hunk !== undefined && linesLabel !== undefined
  const buttonRow = selection?.head ?? pane.hunks[hunk ?? -1]?.start

  function code(row: Row, index: number, isFindable: boolean, action: ReactNode): ReactNode {
    const found = (isFindable && matches?.filter((each) => each.row === index)) || []
    const focus: Range | undefined = match?.row === index ? match : row.words?.[0]
    const start = row.text.length > MAX_LINE_CHARS ? Math.max((focus?.start ?? 0) - CLIP_LEAD_CHARS, 0) : 0
    const end = Math.min(start + MAX_LINE_CHARS, row.text.length)
    const layers = [
      (row.words ?? []).map((word) => ({ ...word, className: 'diff-word' })),
      found.map((each) => ({ ...each, className: each === match ? 'diff-match diff-match-current' : 'diff-match' })),
      colourer && !row.respaced ? coloursOf(pane, index, colourer) : [],
    ]
    const clipped = (count: number): ReactNode => count > 0 && <span className="diff-note">{t.clipped(count)}</span>
    return (
      <div
        className="diff-code"
        style={{ '--indent': `${LEADING_SPACES.exec(row.text)![0].length}ch` } as CSSProperties}
      >
        {action}
        {clipped(start)}
        {paint(row.text, start, end, layers)}
        {clipped(row.text.length - end)}
        {row.unterminated && <span className="diff-note">{noFinalNewline}</span>}
      </div>
    )
  }

  function cell(index: number | undefined, side: 'before' | 'after' | undefined, action: ReactNode): ReactNode {
    if (index === undefined) return <div className="diff-filler">{action}</div>
    const change = changeOf(pane.rows[index]!)
    const isCopy = side === 'before' && !change
    const row = isCopy ? earlierRow(file.loaded!, pane.rows[index]!) : pane.rows[index]!
    function onPress(event: MouseEvent): void {
      if (event.button !== 0) return
      const how = event.shiftKey ? 'extend' : event.ctrlKey || event.metaKey ? 'toggle' : 'only'
      send({ do: 'pick', path, hunk: hunk!, row: index, how })
    }
    function onDrag({ buttons }: MouseEvent): void {
      if (buttons === 1 && selection) send({ do: 'pick', path, hunk: hunk!, row: index, how: 'extend' })
    }
    return (
      <div
        data-row={isCopy ? undefined : index}
        data-side={side}
        data-selected={selected.has(index) || undefined}
        className={`diff-line ${change ? `diff-${change}` : ''}`}
      >
        <div
          role="presentation"
          className="diff-gutter"
          {...(maySelect && { title: t.selectLine, onMouseDown: onPress, onMouseEnter: onDrag })}
        >
          {(side ? [side] : pane.numbered).map((each) => (
            <span key={each} data-label={row[each]} />
          ))}
          <span data-label={change ? SIGNS[change] : undefined} />
        </div>
        {code(row, index, !isCopy, action)}
      </div>
    )
  }

  const dropButton = dropLabel && hunk !== undefined && (
    <button
      type="button"
      title={dropLabel}
      className="diff-action"
      onClick={(event) => {
        event.stopPropagation()
        send({ do: 'drop', path, hunk })
      }}
    >
      <Undo2 size={12} />
      {selected.size > 0 ? linesLabel?.(selected.size) : <span className="@max-md:sr-only">{dropLabel}</span>}
    </button>
  )

  return (
    <div
      role="presentation"
      onClick={() => send(hunk === undefined ? { do: 'point', path } : { do: 'pick', path, hunk })}
      style={{ '--digits': Math.max(String(pane.rows.length).length, 3) } as CSSProperties}
      className={`diff-lines ${isCurrent ? 'diff-current' : ''}`}
    >
      {item.lines.map((line, at) => (
        <div key={at} className="diff-row">
          {line.map((index, column) => (
            <Fragment key={column}>
              {cell(
                index,
                line.length === 1 ? undefined : column === 0 ? 'before' : 'after',
                column === line.length - 1 && line.includes(buttonRow ?? -1) && dropButton,
              )}
            </Fragment>
          ))}
        </div>
      ))}
    </div>
  )
})

export const FoldBar = memo(function FoldBar({ item }: { readonly item: Item & { readonly kind: 'fold' } }): ReactNode {
  const t = useDiffStrings()
  const send = use(Send)
  const { path, hidden, hasAbove, hasBelow } = item
  const { start, end } = hidden
  const button = (lines: Range, Icon: typeof ArrowUp, text: ReactNode, label?: string): ReactNode => (
    <button
      type="button"
      title={label}
      aria-label={label}
      onClick={() => send({ do: 'unfold', path, lines })}
      className="flex items-center gap-1.5 px-2 -outline-offset-2 hover:bg-selected hover:text-accent"
    >
      <Icon size={12} />
      {text}
    </button>
  )
  const isLong = end - start > STEP_ROWS
  return (
    <div className="flex h-6 bg-selected/40 px-1.5 text-xs text-muted select-none">
      {button(hidden, UnfoldVertical, t.unchangedLines(end - start))}
      {isLong && hasAbove && button({ start, end: start + STEP_ROWS }, ArrowDown, STEP_ROWS, t.moreBelow)}
      {isLong && hasBelow && button({ start: end - STEP_ROWS, end }, ArrowUp, STEP_ROWS, t.moreAbove)}
    </div>
  )
})
