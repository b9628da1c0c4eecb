import type { ReactNode } from 'react'
import { Group, Panel, Separator } from 'react-resizable-panels'
import { FaultBoundary } from './fault-boundary.tsx'
import { useStrings } from './strings.ts'

/** The draggable line between two panes. */
export function Divider({ label }: { readonly label: string }): ReactNode {
  return (
    <Separator
      aria-label={label}
      className="bg-line outline-offset-0 aria-[orientation=horizontal]:h-px aria-[orientation=vertical]:w-px data-[separator=active]:bg-accent data-[separator=hover]:bg-accent"
    />
  )
}

export const ROW_HEIGHT = 30
const BAR_HEIGHT = 36
/** A file’s two bars and five of its lines. */
const MIN_DETAIL_HEIGHT = 180

interface ListAndDetailProps {
  /** What the list holds, and what can be done with it. */
  readonly bar: ReactNode
  readonly list: ReactNode
  /** How many rows have room at first. */
  readonly rows: number
  readonly selected: string
  readonly children: ReactNode
}

/** A list above the view of its selected item. */
export function ListAndDetail({ bar, list, rows, selected, children }: ListAndDetailProps): ReactNode {
  const t = useStrings()
  return (
    <Group orientation="vertical" className="min-h-0 flex-1">
      <Panel
        defaultSize={BAR_HEIGHT + rows * ROW_HEIGHT + 2}
        minSize={BAR_HEIGHT + ROW_HEIGHT}
        groupResizeBehavior="preserve-pixel-size"
        className="flex h-full flex-col"
      >
        <div
          style={{ height: BAR_HEIGHT }}
          className="@container flex shrink-0 items-center gap-1 border-b pr-3 pl-4 text-xs"
        >
          {bar}
        </div>
        {list}
      </Panel>
      <Divider label={t.resizeList} />
      <Panel minSize={MIN_DETAIL_HEIGHT} className="h-full">
        <FaultBoundary key={selected}>{children}</FaultBoundary>
      </Panel>
    </Group>
  )
}
