import type { ReactNode } from 'react'
import type { TimelineRow } from '../../src-main/contract/history.ts'
import { useFormat } from '../i18n/format.ts'
import { useReasons } from '../i18n/reasons.ts'
import { Badge } from '../ui/badge.tsx'
import { describeRow } from './describe-row.ts'
import { RowState, RowTotals } from './row-facts.tsx'
import { useStrings } from './strings.ts'

const MARKS: Record<TimelineRow['kind'], string> = {
  turn: 'bg-hover text-muted',
  snapshot: 'bg-added-soft text-added',
  restore: 'bg-accent-solid text-on-solid',
  between: 'border border-dashed border-line-strong text-muted',
}

interface RowSummaryProps {
  readonly workspace: string
  readonly row: TimelineRow
  /** Given where the list mixes sessions. */
  readonly sessionTitle: string | undefined
}

export function RowSummary({ workspace, row, sessionTitle }: RowSummaryProps): ReactNode {
  const t = useStrings()
  const format = useFormat()
  const reasons = useReasons()
  const { icon: Icon, title, caption } = describeRow(row, t)
  const gap = row.kind === 'turn' ? row.turn.gap : null
  const details = [caption, gap ? reasons.gap[gap.reason] : sessionTitle].filter(Boolean).join(' · ')
  return (
    <>
      {gap && <span className="absolute inset-y-0 left-0 w-0.75 bg-warning" />}
      <span
        className={`grid size-7 shrink-0 place-items-center rounded-full ${gap ? 'bg-warning-soft text-warning' : MARKS[row.kind]}`}
      >
        <Icon size={14} />
      </span>
      <div className="min-w-0 flex-1">
        <div className="flex items-baseline gap-2">
          <span title={title} className={`flex-1 truncate ${row.kind === 'between' ? 'text-muted' : 'font-medium'}`}>
            {title}
          </span>
          <time title={format.fullTime(row.time)} className="shrink-0 text-xs text-muted tabular-nums">
            {format.time(row.time)}
          </time>
        </div>
        <div className="flex h-5 items-center gap-1.5 text-xs text-muted">
          {gap && <Badge tone="warning">{t.unprotected}</Badge>}
          <RowState row={row} />
          <span title={details} className={`flex-1 truncate ${gap ? 'text-warning' : ''}`}>
            {details}
          </span>
          <RowTotals workspace={workspace} row={row} />
        </div>
      </div>
    </>
  )
}
