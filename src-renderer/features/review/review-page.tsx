import { Check, CheckCheck, FileCheck, Info } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { Turn, Workspace } from '../../../src-main/contract/history.ts'
import type { Review } from '../../../src-main/contract/review.ts'
import { useAction } from '../../api/queries.ts'
import { useFormat } from '../../i18n/format.ts'
import { type ReviewScope, showPage, showReview, useNavigation } from '../../state/navigation.ts'
import { useTimeline } from '../../state/timeline.ts'
import { Button, Tooltip } from '../../ui/button.tsx'
import { EmptyState, ErrorState, LoadingState } from '../../ui/empty-state.tsx'
import { ErrorNotice, Notice } from '../../ui/notice.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { useDrops } from '../changes/drops.tsx'
import { IgnoredToggle } from '../changes/ignored-toggle.tsx'
import { DiffStream } from '../stream/diff-stream.tsx'
import { HunkCaption } from './hunk-caption.tsx'
import { ScopeChoice } from './scope-choice.tsx'
import { useStrings } from './strings.ts'
import { useReview } from './use-review.ts'
import { useViewed } from './use-viewed.ts'

interface ReviewPageProps {
  readonly workspace: Workspace
  /** The button that lists the keys. */
  readonly keys: ReactNode
}

/** The whole window given to one diff: what changed since the last review, or in one session or turn. */
export function ReviewPage({ workspace, keys }: ReviewPageProps): ReactNode {
  const scope = useNavigation((navigation) => navigation.review)
  return <ScopedReview key={JSON.stringify([workspace.id, scope])} {...{ workspace, keys, scope }} />
}

interface ScopedProps extends ReviewPageProps {
  readonly scope: ReviewScope
}

function ScopedReview({ workspace, keys, scope }: ScopedProps): ReactNode {
  const t = useStrings()
  const [ignored, setIgnored] = useState(false)
  const { data, error, refetch } = useReview({ workspace: workspace.id, ...scope, ignored })
  const timeline = useTimeline(workspace.id, undefined).data
  const turns = useMemo(
    () => new Map(timeline?.rows.flatMap((row) => (row.kind === 'turn' ? [[row.id, row.turn] as const] : []))),
    [timeline],
  )

  const barStart = (
    <>
      <Segmented label={t.view} value="review" options={t.views} onChange={showPage} />
      <h1 title={workspace.path} className="ml-2 max-w-32 truncate text-muted @max-4xl:sr-only">
        {workspace.name}
      </h1>
      <ScopeChoice scope={scope} sessions={timeline?.sessions ?? []} turns={turns} start={data?.start} />
    </>
  )
  return (
    <div className="flex h-full flex-col">
      {data && !(data.isPartial && (error || data.changes.length === 0)) ? (
        <>
          <ErrorNotice banner error={error} />
          <Reading
            key={data.span.from}
            {...{ workspace, keys, scope, turns, barStart, ignored }}
            review={data}
            onIgnored={setIgnored}
          />
        </>
      ) : (
        <>
          <div className="@container flex h-10 shrink-0 items-center gap-1 border-b pl-9.5">{barStart}</div>
          {error ? <ErrorState error={error} onRetry={() => void refetch()} /> : <LoadingState />}
        </>
      )}
    </div>
  )
}

interface ReadingProps extends ScopedProps {
  readonly review: Review
  readonly turns: ReadonlyMap<string, Turn>
  readonly barStart: ReactNode
  /** Whether ignored data is listed. */
  readonly ignored: boolean
  readonly onIgnored: (ignored: boolean) => void
}

function Reading({ workspace, keys, scope, review, turns, barStart, ignored, onIgnored }: ReadingProps): ReactNode {
  const t = useStrings()
  const format = useFormat()
  const { span, start, shown, changes, unprotectedTurns, hasAllNew, isPartial = false } = review
  const viewed = useViewed(workspace.id, changes)
  const drops = useDrops(workspace.id, span.from, scope.session)
  const done = useAction('review/done', () => showReview())
  const hasIgnored = ignored || review.ignored !== undefined
  const isWork = start.kind === 'work'

  const progress = changes.length > 0 && !isPartial && (
    <span role="status" className="mx-2 flex items-center gap-2 text-xs whitespace-nowrap text-muted tabular-nums">
      <span className="h-1 w-14 overflow-hidden rounded-full bg-line @max-5xl:hidden">
        <span className="block h-full bg-accent-solid" style={{ width: `${(100 * viewed.count) / changes.length}%` }} />
      </span>
      {t.progress(viewed.count, changes.length)}
    </span>
  )
  const finish =
    isWork && !hasAllNew ? (
      <Button icon={CheckCheck} disabled={isPartial || viewed.count === changes.length} onClick={viewed.markAll}>
        {t.markAll}
      </Button>
    ) : (
      <Tooltip text={t.doneHelp}>
        <Button
          variant="primary"
          icon={Check}
          busy={done.isPending}
          disabled={!hasAllNew}
          onClick={() => done.mutate({ workspace: workspace.id, shown })}
        >
          {t.done}
        </Button>
      </Tooltip>
    )

  return (
    <>
      <ErrorNotice banner error={done.error ?? viewed.error} />
      {unprotectedTurns.length > 0 && (
        <Notice banner tone="warning">
          {t.unprotected(unprotectedTurns)}
        </Notice>
      )}
      <DiffStream
        {...{ span, changes, isPartial, hasIgnored, barStart, ...drops }}
        takesFocus
        workspace={workspace.id}
        session={scope.session}
        viewed={viewed.marks}
        caption={(target) => <HunkCaption workspace={workspace.id} {...{ span, target, turns }} />}
        barEnd={
          <>
            <span className="flex @max-5xl:hidden">{keys}</span>
            {progress}
            {(changes.length > 0 || drops.strips.length > 0 || hasIgnored) && finish}
          </>
        }
        empty={
          <EmptyState
            icon={isWork ? FileCheck : CheckCheck}
            title={hasIgnored ? t.onlyIgnored : isWork ? t.nothingLeft : t.caughtUp}
            action={<Button onClick={() => showPage('history')}>{t.showHistory}</Button>}
          >
            {!hasIgnored && (isWork ? t.nothingLeftHelp : t.nothingSince(workspace.name, format.time(start.time)))}
          </EmptyState>
        }
        footer={
          <>
            {hasIgnored && (
              <IgnoredToggle isOpen={ignored} onChange={onIgnored}>
                {ignored ? t.hideIgnored : t.showIgnored}
              </IgnoredToggle>
            )}
            {start.kind === 'oldest' && changes.length > 0 && (
              <p className="flex shrink-0 items-center gap-3 border-t bg-surface px-3 py-1.5 text-xs text-muted">
                <Info size={14} />
                {t.firstReview(format.time(start.time))}
              </p>
            )}
          </>
        }
      />
    </>
  )
}
