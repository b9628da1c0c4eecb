import { useEffect, useRef } from 'react'
import type { ReactElement } from 'react'
import type { Plan } from '../../src-main/contract/plan.ts'
import { useCell } from './cell.ts'
import type { SlotProps } from './dsh.ts'
import type { Host } from './host.ts'
import { describeProblem, Notice } from './notice.tsx'
import { FailedList, PlanView } from './plan-view.tsx'
import { isRecovery } from './rewind-flow.ts'
import type { RewindFlow, RewindState } from './rewind-flow.ts'
import type { Key, Translate } from './strings.ts'
import { describeGap } from './turn-row.tsx'

interface Props extends SlotProps {
  readonly host: Host
  readonly flow: RewindFlow
}

interface OpenProps extends Props {
  readonly state: RewindState
}

function titleOf(t: Translate, state: RewindState): string {
  const { target } = state
  if (!isRecovery(target)) return t(state.stage === 'done' ? 'done.title' : 'rewind.title', { turn: target.turn })
  if (state.stage !== 'done') return t(`recover.${target.action}.title`)
  return t(`recover.${target.action}.${state.result.failed.length > 0 ? 'partly' : 'done'}`)
}

function scopeOf({ target }: RewindState, { snapshot, canBranch }: Plan): Key {
  if (isRecovery(target)) return canBranch ? 'recover.branch.scope' : `recover.${target.action}.scope`
  if (snapshot === null) return canBranch ? 'scope.conversation' : 'scope.nothing'
  return canBranch ? 'scope.both' : 'scope.files'
}

function actionOf({ target, stage }: RewindState, plan: Plan | undefined): Key {
  if (isRecovery(target)) return stage === 'applying' ? 'recover.applying' : `recover.${target.action}`
  if (stage === 'applying') return 'rewind.applying'
  return plan?.snapshot === null ? 'rewind.conversation' : plan?.canBranch === false ? 'rewind.files' : 'rewind'
}

function Gap({
  t,
  host,
  session,
  turn,
}: SlotProps & { host: Host; session: string; turn: number }): ReactElement | null {
  const gap = describeGap(t, useCell(host.protection(session))?.[turn])
  return gap ? <Notice>{gap}</Notice> : null
}

function Body({ t, host, flow, state }: OpenProps): ReactElement {
  if (state.stage === 'planning') return <output className="tb-text">{t('rewind.planning')}</output>
  if (state.stage === 'refused') return <Notice>{describeProblem(t, state.problem)}</Notice>
  if (state.stage === 'done') {
    const { restored, deleted, failed } = state.result
    return (
      <>
        <p className="tb-text">{t('done.counts', { restored: restored.length, deleted: deleted.length })}</p>
        {!state.opened && <Notice>{t('done.not-opened')}</Notice>}
        <FailedList t={t} title="done.failed" paths={failed} />
      </>
    )
  }
  const { target, plan, problem } = state
  const hasPlan = plan.snapshot !== null || isRecovery(target)
  return (
    <>
      {plan.turn?.prompt && (
        <blockquote className="tb-prompt">
          <span>{plan.turn.prompt}</span>
        </blockquote>
      )}
      {problem && <Notice>{describeProblem(t, problem)}</Notice>}
      {!isRecovery(target) && <Gap t={t} host={host} {...target} />}
      {hasPlan && <PlanView t={t} preview={state} onFlip={(path) => flow.flip(path)} />}
      <p className="tb-text">{t(scopeOf(state, plan))}</p>
    </>
  )
}

function MainAction({ t, flow, state }: OpenProps): ReactElement | null {
  if (state.stage === 'done') return null
  if (state.stage === 'refused') {
    if (state.problem.code === 'nothing-to-recover') return null
    return (
      <button type="button" className="tb-button tb-primary" onClick={() => void flow.preview(state.target)}>
        {t('retry')}
      </button>
    )
  }
  const plan = state.stage === 'planning' ? undefined : state.plan
  return (
    <button
      type="button"
      className="tb-button tb-primary"
      disabled={state.stage !== 'preview' || scopeOf(state, state.plan) === 'scope.nothing'}
      onClick={() => void flow.confirm()}
    >
      {t(actionOf(state, plan))}
    </button>
  )
}

function OpenDialog(props: OpenProps): ReactElement {
  const { t, flow, state } = props
  const dialog = useRef<HTMLDialogElement>(null)
  // A browser closes a dialog on a second Escape whatever the page says, so each stage shows it again.
  useEffect(() => {
    if (!dialog.current?.open) dialog.current?.showModal()
  }, [state.stage])
  return (
    <dialog
      ref={dialog}
      className="tb-dialog"
      aria-labelledby="tb-title"
      onCancel={(event) => state.stage === 'applying' && event.preventDefault()}
      // DSH's settings, which may lie beneath, close on any Escape that reaches the document.
      onKeyDown={(event) => event.key === 'Escape' && event.stopPropagation()}
      // The event comes a frame late, when the dialog may be open again for another plan.
      onClose={(event) => event.currentTarget.open || flow.close()}
    >
      <h2 id="tb-title">{titleOf(t, state)}</h2>
      <div className="tb-body">
        <Body {...props} />
      </div>
      <footer>
        <button
          type="button"
          className="tb-button tb-outline"
          disabled={state.stage === 'applying'}
          onClick={() => dialog.current?.close()}
        >
          {t(state.stage === 'done' ? 'close' : 'cancel')}
        </button>
        <MainAction {...props} />
      </footer>
    </dialog>
  )
}

export function RewindDialog(props: Props): ReactElement | null {
  const state = useCell(props.flow.state)
  return state && <OpenDialog {...props} state={state} />
}
