import type { ReactNode } from 'react'
import { Group, Panel } from 'react-resizable-panels'
import { Divider } from '../ui/divider.tsx'
import { FaultBoundary } from '../ui/fault-boundary.tsx'
import { useStrings } from './strings.ts'

export const ROW_HEIGHT = 30
const BAR_HEIGHT = 36

interface ListAboveProps {
  /** What the list holds, and what can be done with it. */
  readonly bar: ReactNode
  readonly list: ReactNode
  /** How many rows have room at first. */
  readonly rows: number
  readonly selected: string
  readonly children: ReactNode
}

/** A list above the view of its selected item. */
export function ListAbove({ bar, list, rows, selected, children }: ListAboveProps): ReactNode {
  const t = useStrings()
  return (
    <Group orientation="vertical" className="min-h-0 flex-1">
      <Panel
        defaultSize={BAR_HEIGHT + rows * ROW_HEIGHT + 2}
        minSize={BAR_HEIGHT + ROW_HEIGHT}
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
      <Divider label={t.resize} />
      <Panel minSize={120} className="h-full">
        <FaultBoundary key={selected}>{children}</FaultBoundary>
      </Panel>
    </Group>
  )
}
