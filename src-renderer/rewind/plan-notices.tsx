import type { ReactNode } from 'react'
import { isOutside } from '../../src-main/contract/paths.ts'
import type { Plan } from '../../src-main/contract/plan.ts'
import { refusalOf } from '../api/client.ts'
import { Button } from '../ui/button.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { updateFlow } from './flow.ts'
import { useStrings } from './strings.ts'
import { untick, type Ticks } from './ticks.ts'

const PATHS_NAMED = 5

const shortCommit = (head: string): string => head.replace(/\b([0-9a-f]{8})[0-9a-f]{32,}\b/, '$1')

interface PlanNoticesProps {
  readonly plan: Plan
  readonly ticks: Ticks
  readonly withFiles: boolean
  readonly setback: unknown
}

export function PlanNotices({ plan, ticks, withFiles, setback }: PlanNoticesProps): ReactNode {
  const t = useStrings()
  const limit =
    plan.snapshot === null ? (plan.canBranch ? t.noSnapshot : t.nothingPossible) : !plan.canBranch && t.noDsh
  return (
    <div className="flex flex-col gap-2 border-b p-2 empty:hidden">
      {setback !== undefined && <Setback error={setback} ticks={ticks} />}
      {plan.kind === 'rewind' && limit && <Notice tone={plan.snapshot === null ? 'warning' : 'info'}>{limit}</Notice>}
      {withFiles &&
        plan.warnings.map((warning) => (
          <Notice key={warning.kind} tone="warning">
            {warning.kind === 'git-head-moved'
              ? t.headMoved(shortCommit(warning.then), shortCommit(warning.now))
              : t.warnings[warning.kind]}
          </Notice>
        ))}
    </div>
  )
}

function Setback({ error, ticks }: { readonly error: unknown; readonly ticks: Ticks }): ReactNode {
  const t = useStrings()
  const { code, paths = [] } = refusalOf(error)
  if (code === 'plan-expired') return <Notice tone="warning">{t.expired}</Notice>
  if (code !== 'plan-stale') return <ErrorNotice error={error} />
  if (paths.length === 0) return <Notice tone="warning">{t.stale}</Notice>

  const excluded = new Set(ticks.exclude)
  const leftOut = paths.every((path) => (isOutside(path) ? !ticks.outside.includes(path) : excluded.has(path)))
  return (
    <Notice
      tone="warning"
      action={
        <Button disabled={leftOut} onClick={() => updateFlow({ ticks: untick(ticks, paths) })}>
          {leftOut ? t.leftOut : t.leaveOut}
        </Button>
      }
    >
      <p>{t.stale}</p>
      <p className="font-medium">
        {t.changedPaths(paths.slice(0, PATHS_NAMED).join(', '), paths.length - PATHS_NAMED)}
      </p>
    </Notice>
  )
}
