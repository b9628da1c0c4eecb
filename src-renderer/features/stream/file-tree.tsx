import { Check, ChevronRight, SquareCheck } from 'lucide-react'
import { memo, type ReactNode, type Ref, use, useMemo, useState } from 'react'
import { useStore } from 'zustand'
import { type Change, statusOfRebuildable } from '../../../src-main/contract/files.ts'
import { useFormat } from '../../i18n/format.ts'
import { VirtualList } from '../../ui/virtual-list.tsx'
import { StatusIcon } from '../files/status-icon.tsx'
import { useStrings as useFileStrings } from '../files/strings.ts'
import { Send } from './commands.ts'
import { FileCounts } from './line-counts.tsx'
import type { ViewedMarks } from './props.ts'
import { useStrings } from './strings.ts'
import { type TreeRow, treeRows } from './tree-rows.ts'
import type { CurrentFile } from './use-view.ts'

const ROW_HEIGHT = 26
const INDENT = 12

const keyOf = ({ key }: TreeRow): string => key

interface FileTreeProps {
  readonly changes: readonly Change[]
  readonly current: CurrentFile
  readonly viewed: ViewedMarks | undefined
  readonly ticks: ReadonlySet<string>
  readonly onTick: (paths: readonly string[]) => void
  readonly filter: string
  readonly onFilter: (filter: string) => void
  readonly filterRef: Ref<HTMLInputElement>
  /** Hands the keyboard to the diff. */
  readonly onLeave: () => void
}

export const FileTree = memo(function FileTree(props: FileTreeProps): ReactNode {
  const { changes, viewed, ticks, onTick, filter, onFilter, filterRef, onLeave } = props
  const t = useStrings()
  const send = use(Send)
  const current = useStore(props.current)
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set())
  // A folder stays selected only until the diff moves on to another file.
  const [folder, setFolder] = useState<{ key: string; beside: string | undefined }>()
  const rows = useMemo(() => treeRows(changes, closed), [changes, closed])
  function setOpen({ key, paths }: TreeRow, isOpen = closed.has(key)): void {
    if (paths) setClosed(new Set(isOpen ? [...closed].filter((each) => each !== key) : [...closed, key]))
  }
  function onSelect({ key, change }: TreeRow): void {
    setFolder(change ? undefined : { key, beside: current })
    if (change) send({ do: 'show', path: change.path })
  }
  const tick = ({ key, paths }: TreeRow): void => onTick(paths ?? [key])

  return (
    <div className="flex w-[clamp(11rem,22%,18rem)] shrink-0 flex-col border-r">
      <input
        ref={filterRef}
        spellCheck={false}
        aria-label={t.filter}
        placeholder={t.filter}
        value={filter}
        onChange={(event) => onFilter(event.target.value)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return
          event.preventDefault()
          event.stopPropagation()
          if (event.key === 'Escape') onFilter('')
          onLeave()
        }}
        className="m-2 h-7 shrink-0 rounded-md border border-line-strong bg-canvas px-2 -outline-offset-1 placeholder:text-muted"
      />
      {rows.length > 0 && (
        <VirtualList
          label={t.changedFiles}
          items={rows}
          rowHeight={ROW_HEIGHT}
          keyOf={keyOf}
          selected={folder && folder.beside === current ? folder.key : current}
          onSelect={onSelect}
          keys={{
            ' ': tick,
            Enter: (row) => (row.paths ? setOpen(row) : onLeave()),
            ArrowLeft: (row) => setOpen(row, false),
            ArrowRight: (row) => setOpen(row, true),
          }}
          className="flex-1 contain-strict"
          rowClassName="group/row contain-strict"
        >
          {(row) => (
            <div
              role="presentation"
              onClick={() => setOpen(row)}
              style={{ paddingLeft: 8 + row.depth * INDENT }}
              className="flex h-full min-w-0 flex-1 items-center gap-1.5 pr-2"
            >
              {row.change ? (
                <FileRow
                  change={row.change}
                  name={row.name}
                  isViewed={viewed?.has(row.change) ?? false}
                  tick={ticks.has(row.key) ? 'on' : ticks.size > 0 ? 'off' : 'hidden'}
                />
              ) : (
                <FolderRow name={row.name} count={row.paths!.length} isOpen={!closed.has(row.key)} />
              )}
            </div>
          )}
        </VirtualList>
      )}
    </div>
  )
})

function FolderRow({
  name,
  count,
  isOpen,
}: {
  readonly name: string
  readonly count: number
  readonly isOpen: boolean
}): ReactNode {
  const { openFolder, closedFolder } = useFileStrings()
  const { number } = useFormat()
  return (
    <>
      <ChevronRight
        size={15}
        role="img"
        aria-label={isOpen ? openFolder : closedFolder}
        className={`text-muted ${isOpen ? 'rotate-90' : ''}`}
      />
      <span title={name} className="flex-1 truncate text-muted">
        {name}
      </span>
      <span className="text-xs text-muted tabular-nums">{number(count)}</span>
    </>
  )
}

interface FileRowProps {
  readonly change: Change
  readonly name: string
  readonly isViewed: boolean
  /** Until something is ticked, the box shows only under the pointer. */
  readonly tick: 'on' | 'off' | 'hidden'
}

const FileRow = memo(function FileRow({ change, name, isViewed, tick }: FileRowProps): ReactNode {
  const t = useStrings()
  const { statuses } = useFileStrings()
  const send = use(Send)
  const status = statusOfRebuildable(change) ?? change.status
  return (
    <>
      {isViewed ? (
        <Check size={15} role="img" aria-label={t.viewed} className="text-muted" />
      ) : (
        <StatusIcon status={status} />
      )}
      <span title={change.path} className={`flex-1 truncate ${isViewed || change.folded ? 'text-muted' : ''}`}>
        {name}
      </span>
      <span className="sr-only">{statuses[status]}</span>
      <FileCounts change={change} />
      {/* An option may hold no control, so the keyboard ticks it with Space on the list. */}
      <span
        role="presentation"
        title={t.tickHelp}
        onClick={() => send({ do: 'tick', path: change.path })}
        className={`h-full items-center ${tick === 'hidden' ? 'hidden group-hover/row:flex' : 'flex'}`}
      >
        {tick === 'on' ? (
          <SquareCheck size={15} role="img" aria-label={t.ticked} className="text-accent" />
        ) : (
          <span className="m-[1.5px] size-3 rounded-xs border border-muted" />
        )}
      </span>
    </>
  )
})
