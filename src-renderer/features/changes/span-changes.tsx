import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { FileCheck, FileX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Span } from '../../../src-main/contract/steps.ts'
import { routeQuery } from '../../api/queries.ts'
import { useNavigation } from '../../state/navigation.ts'
import { EmptyState, ErrorState, LoadingState } from '../../ui/empty-state.tsx'
import { DiffStream } from '../stream/diff-stream.tsx'
import type { StreamSlots } from '../stream/props.ts'
import { useDrops } from './drops.tsx'
import { IgnoredToggle } from './ignored-toggle.tsx'
import { useStrings } from './strings.ts'

interface SpanChangesProps extends StreamSlots {
  readonly workspace: string
  readonly span: Span
  /** Whether an agent is still changing the files. */
  readonly live: boolean
  /** The session that the labels call "this" one. */
  readonly session?: string | undefined
  /** Whether something went that this list cannot show. */
  readonly hasLosses?: boolean
}

/** All that differs between two snapshots. The reader keeps their place while the later end moves. */
export function SpanChanges(props: SpanChangesProps): ReactNode {
  return <FoldedChanges key={`${props.workspace} ${props.span.from}`} {...props} />
}

/** Ignored data is fetched only once its line is opened, since there may be far more of it than of code. */
function FoldedChanges({ live, hasLosses, empty, ...stream }: SpanChangesProps): ReactNode {
  const t = useStrings()
  const { workspace, span } = stream
  const request = { workspace, ...span, foldLogs: true, editedRenames: true, isLive: live }
  const { data, error, refetch } = useQuery({
    ...routeQuery('changes', request, { live }),
    placeholderData: keepPreviousData,
  })
  const [isUnfolded, setUnfolded] = useState(false)
  const isOpen = Boolean(data?.ignored) && (isUnfolded || data?.changes.length === 0)
  const whole = useQuery({
    ...routeQuery('changes', isOpen ? { ...request, ignored: true } : null, { live }),
    placeholderData: keepPreviousData,
  })
  const pathFilter = useNavigation((navigation) => navigation.pathFilter)
  const drops = useDrops(workspace, span.from, stream.session)
  if (!data) return error ? <ErrorState error={error} onRetry={() => void refetch()} /> : <LoadingState />
  if (whole.error) return <ErrorState error={whole.error} onRetry={() => void whole.refetch()} />

  const nothing = hasLosses ? (
    <EmptyState icon={FileX} title={t.onlyLosses} />
  ) : (
    <EmptyState icon={FileCheck} title={live ? t.noChangesYet : t.noChanges} />
  )
  return (
    <DiffStream
      {...stream}
      changes={(isOpen && whole.data?.changes) || data.changes}
      hasIgnored={data.ignored !== undefined}
      pathFilter={pathFilter}
      {...drops}
      empty={isOpen && !whole.data ? <LoadingState /> : (empty ?? nothing)}
      footer={
        data.ignored &&
        data.changes.length > 0 && (
          <IgnoredToggle isOpen={isOpen} onChange={setUnfolded}>
            {(isOpen ? t.hideIgnored : t.showIgnored)(data.ignored)}
          </IgnoredToggle>
        )
      }
    />
  )
}
