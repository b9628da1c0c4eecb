import type { ReactNode } from 'react'
import { isOutside } from '../../../src-main/contract/paths.ts'
import { needsReplace, type Plan } from '../../../src-main/contract/plan.ts'
import { type Forecast, isOthersUsualWork, type Warning } from '../../../src-main/contract/selection.ts'
import { type Ticks, untick } from '../../../src-main/contract/ticks.ts'
import { joinSentences, wordWarning } from '../../../src-main/contract/words/plan.ts'
import { refusalOf } from '../../api/client.ts'
import { usePlanWords } from '../../i18n/reasons.ts'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/fields.tsx'
import { ErrorNotice, Notice } from '../../ui/notice.tsx'
import { useStrings as useAuthorStrings } from '../authors/strings.ts'
import { ConflictNotice } from './conflict-notice.tsx'
import { updateFlow, useFlow } from './flow.ts'
import { Losses } from './leftovers.tsx'
import { RepositoryNotices } from './repository-notices.tsx'
import { useStrings } from './strings.ts'

const PATHS_NAMED = 5
/** These come with a way to avoid what they warn of. */
const WITH_A_CHOICE: readonly Warning['kind'][] = ['others-work', 'uncertain-work', 'edited-since', 'other-project']

interface PlanNoticesProps {
  readonly plan: Plan
  readonly ticks: Ticks
  readonly forecast: Forecast
  readonly setback: unknown
}

export function PlanNotices({ plan, ticks, forecast, setback }: PlanNoticesProps): ReactNode {
  const words = usePlanWords()
  const t = useStrings()
  const asked = useFlow(({ flow }) => (flow?.request.kind === 'rewind' ? flow.request.step : undefined))
  const askedToStop = useFlow(({ flow }) => flow?.askedToStop)

  const step = plan.turn?.step
  const limit =
    plan.snapshot === null ? (plan.canBranch ? t.noSnapshot : t.nothingPossible) : !plan.canBranch && t.noDsh
  const knowsEdits = plan.kind === 'undo' && !plan.items.some(({ warnings }) => warnings?.includes('maybe-edited'))
  return (
    <div className="flex flex-col gap-2 border-b p-2 empty:hidden low:gap-1 low:p-1 low:*:py-1">
      {forecast.withFiles && needsReplace(plan) && <OtherProject ticks={ticks} />}
      {forecast.withFiles && <Losses plan={plan} />}
      {setback !== undefined && <Setback error={setback} ticks={ticks} />}
      {forecast.withFiles && <RepositoryNotices key={plan.id} plan={plan} forecast={forecast} />}
      {askedToStop && !plan.working && <Notice>{words.agentsStopped}</Notice>}
      {forecast.stopsAgents && <Notice tone="warning">{t.working}</Notice>}
      {plan.kind === 'rewind' && limit && <Notice tone={plan.snapshot === null ? 'warning' : 'info'}>{limit}</Notice>}
      {plan.kind === 'restore' && plan.turn && !plan.canBranch && <Notice>{t.finishWithoutDsh}</Notice>}
      {asked !== undefined && asked !== step && <Notice>{t.rewindsFurther(asked, step ?? 1)}</Notice>}
      {forecast.withFiles &&
        (knowsEdits ? (
          <EditedSince plan={plan} ticks={ticks} forecast={forecast} />
        ) : (
          <OthersWork plan={plan} ticks={ticks} forecast={forecast} />
        ))}
      {forecast.warnings
        .filter(({ kind }) => !WITH_A_CHOICE.includes(kind))
        .map((warning) => (
          <Notice key={warning.kind} tone="warning">
            {wordWarning(words, warning)}
          </Notice>
        ))}
      <ConflictNotice plan={plan} ticks={ticks} />
    </div>
  )
}

type WarningProps = Omit<PlanNoticesProps, 'setback'>

function OtherProject({ ticks }: Pick<WarningProps, 'ticks'>): ReactNode {
  const words = usePlanWords()
  return (
    <Notice tone="warning">
      <p>{wordWarning(words, { kind: 'other-project' })}</p>
      <span className="flex font-medium">
        <Checkbox checked={ticks.replace ?? false} onChange={(replace) => updateFlow({ ticks: { ...ticks, replace } })}>
          {words.replace}
        </Checkbox>
      </span>
    </Notice>
  )
}

/** Warns for as long as the ticked items take back the work of others, and offers a rewind that keeps it. */
function OthersWork({ plan, ticks, forecast }: WarningProps): ReactNode {
  const t = useAuthorStrings()
  const words = usePlanWords()
  const { onlySession = false } = ticks
  const warning = forecast.warnings.find(({ kind }) => kind === 'others-work' || kind === 'uncertain-work')
  if (!warning && !onlySession && !plan.items.some(isOthersUsualWork)) return null
  const isRewind = plan.kind === 'rewind'
  const kept =
    onlySession && !plan.items.some(({ unticked }) => unticked === 'uncertain') ? t.othersKept : words.othersKept
  return (
    <Notice
      tone={warning ? 'warning' : 'info'}
      action={
        isRewind && (
          <span className="-my-0.5 flex font-medium">
            <Checkbox checked={onlySession} onChange={(on) => updateFlow({ ticks: { ...ticks, onlySession: on } })}>
              {words.onlySession}
            </Checkbox>
          </span>
        )
      }
    >
      {joinSentences([
        warning ? wordWarning(words, warning) : kept,
        !isRewind && plan.viewer?.title && t.thisSession(plan.viewer.title),
      ])}
    </Notice>
  )
}

function EditedSince({ plan, ticks, forecast }: WarningProps): ReactNode {
  const t = useStrings()
  const words = usePlanWords()
  if (!plan.items.some(({ warnings }) => warnings?.includes('edited-since'))) return null
  const warning = forecast.warnings.find(({ kind }) => kind === 'edited-since')
  if (warning?.kind !== 'edited-since') return <Notice>{t.editsKept}</Notice>
  const { paths } = warning
  return (
    <Notice
      tone="warning"
      action={<Button onClick={() => updateFlow({ ticks: untick(ticks, paths) })}>{t.keepEdits}</Button>}
    >
      <p>{wordWarning(words, warning)}</p>
      <p className="font-medium">
        {t.changedPaths(paths.slice(0, PATHS_NAMED).join(', '), paths.length - PATHS_NAMED)}
      </p>
    </Notice>
  )
}

function Setback({ error, ticks }: { readonly error: unknown; readonly ticks: Ticks }): ReactNode {
  const t = useStrings()
  const { code, paths = [] } = refusalOf(error)
  if (code === 'plan-expired') return <Notice tone="warning">{t.expired}</Notice>
  // The new preview says so itself.
  if (code === 'other-project') return null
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
