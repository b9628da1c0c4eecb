import { FileCheck, Undo2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { Group, Panel } from 'react-resizable-panels'
import type { Change } from '../../src-main/contract/files.ts'
import type { Span } from '../../src-main/contract/history.ts'
import { useRoute } from '../api/queries.ts'
import { DiffView } from '../diff/diff-view.tsx'
import { openPlan } from '../rewind/flow.ts'
import { Button } from '../ui/button.tsx'
import { Divider } from '../ui/divider.tsx'
import { EmptyState, ErrorState, LoadingState } from '../ui/empty-state.tsx'
import { FaultBoundary } from '../ui/fault-boundary.tsx'
import { PathLabel } from '../ui/path-label.tsx'
import { Tooltip } from '../ui/tooltip.tsx'
import { VirtualList } from '../ui/virtual-list.tsx'
import { StatusIcon } from './status-icon.tsx'
import { useStrings } from './strings.ts'

const ROW_HEIGHT = 30
const ROWS_AT_FIRST = 7

interface SpanChangesProps {
  readonly workspace: string
  readonly span: Span
  /** Whether an agent is still changing the files. */
  readonly live: boolean
}

/** The files that differ between two points, above the diff of the selected one. */
export function SpanChanges({ workspace, span, live }: SpanChangesProps): ReactNode {
  const t = useStrings()
  const [path, setPath] = useState<string>()
  const { data, error, refetch } = useRoute('changes', { workspace, ...span }, { live })
  if (!data) return error ? <ErrorState error={error} onRetry={() => void refetch()} /> : <LoadingState />
  const { changes } = data
  const change = changes.find((each) => each.path === path) ?? changes[0]
  if (!change) return <EmptyState icon={FileCheck} title={live ? t.noChangesYet : t.noChanges} />

  const restore = ({ path, renamedFrom }: Change): void =>
    openPlan({ kind: 'restore', workspace, snapshot: span.from, paths: renamedFrom ? [path, renamedFrom] : [path] })
  const rowsShown = live ? ROWS_AT_FIRST : Math.min(changes.length, ROWS_AT_FIRST)

  return (
    <Group orientation="vertical" className="min-h-0 flex-1">
      <Panel defaultSize={rowsShown * ROW_HEIGHT + 2} minSize={ROW_HEIGHT} className="flex h-full flex-col">
        <VirtualList
          label={t.changedFiles}
          items={changes}
          rowHeight={ROW_HEIGHT}
          keyOf={(each) => each.path}
          selected={change.path}
          onSelect={(each) => setPath(each.path)}
          className="flex-1"
          rowClassName="gap-2 px-4"
        >
          {({ path, status, renamedFrom, before, after }) => (
            <>
              <StatusIcon status={status} />
              <PathLabel path={path} folder={(after.kind === 'absent' ? before : after).kind === 'folder'} />
              {renamedFrom && <span className="truncate text-xs text-muted">{t.from(renamedFrom)}</span>}
              <span className="ml-auto shrink-0 text-xs text-muted">{t.statuses[status]}</span>
            </>
          )}
        </VirtualList>
      </Panel>
      <Divider label={t.resize} />
      <Panel minSize={120} className="h-full">
        <FaultBoundary key={change.path}>
          <DiffView
            workspace={workspace}
            change={change}
            span={span}
            actions={
              <Tooltip text={t.restoreFileHelp}>
                <Button variant="quiet" icon={Undo2} className="text-xs" onClick={() => restore(change)}>
                  {t.restoreFile}
                </Button>
              </Tooltip>
            }
          />
        </FaultBoundary>
      </Panel>
    </Group>
  )
}
