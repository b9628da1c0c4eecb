import { MessageSquare } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import type { Plan } from '../../../src-main/contract/plan.ts'
import { forecastOf } from '../../../src-main/contract/selection.ts'
import { useConnection } from '../../api/connection.ts'
import { usePlanWords } from '../../i18n/reasons.ts'
import { Button } from '../../ui/button.tsx'
import { DialogFooter } from '../../ui/dialog.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Notice } from '../../ui/notice.tsx'
import { ProgressBar } from '../../ui/progress-bar.tsx'
import { apply, closeFlow, type Flow, isUnanswered, type Stage, stop } from './flow.ts'
import { PlanFiles } from './plan-files.tsx'
import { PlanNotices } from './plan-notices.tsx'
import { PromptEditor } from './prompt-editor.tsx'
import { ScopeChoice } from './scope-choice.tsx'
import { useStrings } from './strings.ts'

interface PlanPreviewProps {
  readonly flow: Flow
  readonly stage: Extract<Stage, { name: 'preview' | 'applying' }>
}

export function PlanPreview({ flow, stage }: PlanPreviewProps): ReactNode {
  const t = useStrings()
  const { plan } = stage
  const words = usePlanWords()
  const forecast = useMemo(() => forecastOf(plan, flow.ticks, flow.scope), [plan, flow.ticks, flow.scope])
  const { reach: scope, withFiles } = forecast
  const prompt = forecast.branches ? flow.prompt : undefined

  const recovery = flow.request.kind === 'recover' ? t.recovery[flow.request.action] : undefined
  const action =
    flow.request.kind === 'hunk' ? 'drop' : plan.kind === 'rewind' && scope === 'files' ? 'restore' : plan.kind
  const confirm =
    recovery?.confirm ??
    {
      rewind: t.confirm[scope ?? 'both'],
      restore: t.confirm.files,
      undo: t.undo,
      revert: t.revert,
      drop: t.drop.confirm,
    }[action]
  const stopFirst = t.stopFirst[recovery ? 'recover' : prompt === undefined ? action : 'send']
  const isOutdated = stage.name === 'preview' && stage.isOutdated
  const isFixed = stage.name === 'applying' || isUnanswered(stage)

  return (
    <>
      {isUnanswered(stage) && (
        <Notice banner tone="danger">
          {t.unanswered}
        </Notice>
      )}
      <div inert={isFixed} className="flex min-h-0 flex-1 flex-col inert:opacity-60">
        {/* Where the notices would leave the files no room, both scroll. */}
        <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
          {plan.kind === 'rewind' && <ScopeChoice available={plan.reaches} scope={scope} />}
          <PlanNotices
            plan={plan}
            ticks={flow.ticks}
            forecast={forecast}
            setback={isFixed ? undefined : stage.setback}
          />
          {withFiles ? (
            <PlanFiles plan={plan} ticks={flow.ticks} />
          ) : (
            <EmptyState icon={MessageSquare} title={t.filesStay} />
          )}
        </div>
        {forecast.branches && plan.turn && !plan.turn.step && <PromptEditor turn={plan.turn} prompt={prompt} />}
      </div>
      <DialogFooter>
        {stage.name === 'applying' ? (
          <Applying plan={plan} stopping={stage.stopping} />
        ) : (
          <>
            <div className="min-h-9 min-w-0 flex-1 content-center">
              {withFiles && (
                <>
                  <p role="status" className="font-medium tabular-nums">
                    {words.counts(forecast.counts).join(' · ')}
                  </p>
                  {forecast.chosen.size > 0 && (
                    <p className="text-xs text-muted">{plan.kind === 'revert' ? t.revertHelp : t.rescueHelp}</p>
                  )}
                </>
              )}
            </div>
            <Button onClick={closeFlow}>{t.cancel}</Button>
            <Button
              variant="primary"
              disabled={!forecast.canConfirm || isOutdated || prompt?.trim() === ''}
              onClick={() => void apply(flow, plan, forecast)}
            >
              {forecast.stopsAgents ? stopFirst : prompt === undefined ? confirm : t.rewindAndSend}
            </Button>
          </>
        )}
      </DialogFooter>
    </>
  )
}

function Applying({ plan, stopping }: { readonly plan: Plan; readonly stopping: boolean }): ReactNode {
  const t = useStrings()
  const progress = useConnection((connection) => connection.progress[plan.workspace])
  return (
    <div className="flex h-9 flex-1 items-center gap-5">
      <ProgressBar label={t.applying} progress={progress} />
      <Button busy={stopping} onClick={() => void stop(plan)}>
        {t.stop}
      </Button>
    </div>
  )
}
