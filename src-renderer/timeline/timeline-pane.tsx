import type { UseQueryResult } from '@tanstack/react-query'
import { History, Search, SearchX } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import type { Timeline, Workspace } from '../../src-main/contract/history.ts'
import { useConnection } from '../api/connection.ts'
import { openPlan } from '../rewind/flow.ts'
import { requestFor } from '../rewind/request.ts'
import { showRow, useNavigation } from '../shell/navigation.ts'
import { Button } from '../ui/button.tsx'
import { EmptyState, ErrorState, LoadingState } from '../ui/empty-state.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { ProgressBar } from '../ui/progress-bar.tsx'
import { VirtualList } from '../ui/virtual-list.tsx'
import { UnprotectedPaths, WorkspaceNotices } from '../workspaces/protection.tsx'
import { RevealButton } from '../workspaces/reveal-button.tsx'
import { describeRow } from './describe-row.ts'
import { RowSummary } from './row-summary.tsx'
import { SnapshotButton } from './snapshot-button.tsx'
import { useStrings } from './strings.ts'

interface TimelinePaneProps {
  readonly workspace: Workspace
  readonly timeline: UseQueryResult<Timeline>
  readonly selected: string | undefined
}

export function TimelinePane({ workspace, timeline, selected }: TimelinePaneProps): ReactNode {
  const t = useStrings()
  const connected = useConnection(({ state }) => state === 'connected')
  return (
    <section aria-label={t.history} className="flex h-full flex-col">
      <header className="flex h-16 shrink-0 items-center gap-3 border-b px-3">
        <div className="min-w-0 flex-1">
          <h1 className="truncate text-[15px] font-semibold">{workspace.name}</h1>
          <p title={workspace.path} className="truncate text-xs text-muted">
            {workspace.path}
          </p>
        </div>
        <RevealButton workspace={workspace} />
        <SnapshotButton workspace={workspace} />
      </header>
      <WorkspaceNotices workspace={workspace} />
      {timeline.data ? (
        <>
          {connected && <ErrorNotice banner error={timeline.error} />}
          <Rows workspace={workspace.id} timeline={timeline.data} selected={selected} />
        </>
      ) : timeline.error ? (
        <ErrorState error={timeline.error} onRetry={() => void timeline.refetch()} />
      ) : (
        <LoadingState />
      )}
      <WorkInProgress workspace={workspace.id} />
      <UnprotectedPaths workspace={workspace.id} />
    </section>
  )
}

interface RowsProps {
  readonly workspace: string
  readonly timeline: Timeline
  readonly selected: string | undefined
}

function Rows({ workspace, timeline, selected }: RowsProps): ReactNode {
  const t = useStrings()
  const [filter, setFilter] = useState('')
  const viewed = useNavigation((navigation) => navigation.session)
  const titles = useMemo(() => new Map(timeline.sessions.map(({ id, title }) => [id, title])), [timeline])
  const rows = useMemo(() => {
    const wanted = filter.trim().toLowerCase()
    return wanted
      ? timeline.rows.filter((row) => describeRow(row, t).title.toLowerCase().includes(wanted))
      : timeline.rows
  }, [timeline, filter, t])

  if (timeline.rows.length === 0) {
    return (
      <EmptyState icon={History} title={t.empty}>
        {t.emptyHelp}
      </EmptyState>
    )
  }
  return (
    <>
      <label className="flex h-9 shrink-0 items-center gap-2 border-b px-3 -outline-offset-2 outline-accent focus-within:outline-2">
        <Search size={14} className="text-muted" />
        <input
          type="search"
          aria-label={t.filter}
          placeholder={t.filter}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          className="min-w-0 flex-1 outline-none placeholder:text-muted"
        />
      </label>
      {rows.length === 0 ? (
        <EmptyState
          icon={SearchX}
          title={t.noMatch}
          action={<Button onClick={() => setFilter('')}>{t.clearFilter}</Button>}
        />
      ) : (
        <VirtualList
          label={t.timeline}
          items={rows}
          rowHeight={58}
          keyOf={({ id }) => id}
          selected={selected}
          onSelect={({ id }) => showRow(id)}
          keys={{
            Enter(row) {
              const request = requestFor(workspace, row, viewed)
              if (request) openPlan(request)
            },
          }}
          className="flex-1"
          rowClassName="gap-2.5 border-b border-line/60 px-3"
        >
          {(row) => (
            <RowSummary
              workspace={workspace}
              row={row}
              sessionTitle={
                row.kind === 'turn' && titles.size > 1 && row.turn.session !== viewed
                  ? titles.get(row.turn.session)
                  : undefined
              }
            />
          )}
        </VirtualList>
      )}
    </>
  )
}

function WorkInProgress({ workspace }: { readonly workspace: string }): ReactNode {
  const t = useStrings()
  const progress = useConnection((connection) => connection.progress[workspace])
  if (!progress) return null
  return (
    <div className="flex border-t p-3">
      <ProgressBar label={progress.task === 'capture' ? t.capturing : t.restoring} progress={progress} />
    </div>
  )
}
