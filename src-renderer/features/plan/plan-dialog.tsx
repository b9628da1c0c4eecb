import type { ReactNode } from 'react'
import type { Plan, PlanItem } from '../../../src-main/contract/plan.ts'
import { effectOf } from '../../../src-main/contract/selection.ts'
import { joinSentences } from '../../../src-main/contract/words/plan.ts'
import { useFormat } from '../../i18n/format.ts'
import { usePlanWords } from '../../i18n/reasons.ts'
import { Dialog } from '../../ui/dialog.tsx'
import { ErrorState, LoadingState } from '../../ui/empty-state.tsx'
import { describeRestore } from '../rows/describe-row.ts'
import { useStrings as useRowStrings } from '../rows/strings.ts'
import { closeFlow, preview, useFlow } from './flow.ts'
import { PlanPreview } from './plan-preview.tsx'
import { titleOf } from './request.ts'
import { ResultDialog } from './result-dialog.tsx'
import { useRevertStrings } from './revert-strings.ts'
import { useStrings } from './strings.ts'
import { UnsentDialog } from './unsent-prompt.tsx'
import { useFollowingDsh } from './use-following-dsh.ts'

/** What dropping the change does to its file, however a conflict has been settled so far. */
const droppedIn = ({ conflicts: [conflict], items }: Plan): PlanItem | undefined =>
  conflict ? { path: conflict.path, now: conflict.kept, target: conflict.reverted } : items[0]

/** Every write to the user's files goes through this dialog. `openPlan` opens it. */
export function PlanDialog(): ReactNode {
  const t = useStrings()
  const revertStrings = useRevertStrings()
  const flow = useFlow((state) => state.flow)
  const rowStrings = useRowStrings()
  const words = usePlanWords()
  const format = useFormat()
  useFollowingDsh(flow)
  const undoes = flow?.seen?.undoes
  if (!flow) return <UnsentDialog />
  const { request, stage } = flow
  if (stage.name === 'result') return <ResultDialog plan={stage.plan} result={stage.result} />

  const prompt = 'plan' in stage ? stage.plan.turn?.prompt : undefined
  // The plan may go back further than was asked.
  const step = 'plan' in stage ? stage.plan.turn?.step : request.kind === 'rewind' ? request.step : undefined
  const isConversationOnly = 'plan' in stage && stage.plan.snapshot === null
  const dropped = 'plan' in stage ? droppedIn(stage.plan) : undefined
  const { title, help } =
    request.kind === 'recover'
      ? { title: t.recovery[request.action].title(request.interrupted), help: t.recovery[request.action].help }
      : request.kind === 'rewind'
        ? { title: step ? t.rewindStepTitle(request.turn, step) : t.rewindTitle(request.turn), help: prompt }
        : request.kind === 'revert'
          ? { title: titleOf(request, revertStrings), help: request.about || revertStrings.help }
          : request.kind === 'hunk'
            ? { title: t.drop.title, help: dropped && t.drop.help[effectOf(dropped, {})] }
            : {
                title: undoes ? t.undoTitle(describeRestore(undoes, rowStrings)) : t.titles[request.kind],
                help: joinSentences([
                  undoes && words.undoes(undoes, format.time(undoes.time)),
                  !isConversationOnly && t.help[request.kind],
                  (isConversationOnly || Boolean(undoes?.rewound)) && t.undoConversation,
                ]),
              }
  return (
    <Dialog size="large" title={title} description={help} onClose={stage.name === 'applying' ? undefined : closeFlow}>
      {stage.name === 'planning' ? (
        <LoadingState label={t.planning} />
      ) : stage.name === 'refused' ? (
        <ErrorState error={stage.error} onRetry={() => void preview(request)} />
      ) : (
        <PlanPreview flow={flow} stage={stage} />
      )}
    </Dialog>
  )
}
