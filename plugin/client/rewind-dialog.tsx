import { useEffect, useRef } from 'react'
import type { ReactElement } from 'react'
import { useCell } from './cell.ts'
import type { SlotProps } from './dsh.ts'
import type { Host } from './host.ts'
import { describeProblem, Notice } from './notice.tsx'
import { FailedList, PlanView } from './plan-view.tsx'
import type { RewindFlow, RewindState } from './rewind-flow.ts'
import { describeGap } from './turn-row.tsx'

interface Props extends SlotProps {
  readonly host: Host
  readonly flow: RewindFlow
}

interface OpenProps extends Props {
  readonly state: RewindState
}

function Body({ t, host, flow, state }: OpenProps): ReactElement {
  const gap = describeGap(t, useCell(host.protection(state.session))?.[state.turn])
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
  const { plan, problem } = state
  const hasFiles = plan.snapshot !== null
  const scope = hasFiles ? (plan.canBranch ? 'both' : 'files') : plan.canBranch ? 'conversation' : 'nothing'
  return (
    <>
      {plan.turn?.prompt && (
        <blockquote className="tb-prompt">
          <span>{plan.turn.prompt}</span>
        </blockquote>
      )}
      {problem && <Notice>{describeProblem(t, problem)}</Notice>}
      {gap && <Notice>{gap}</Notice>}
      {hasFiles && <PlanView t={t} preview={state} onFlip={(path) => flow.flip(path)} />}
      <p className="tb-text">{t(`scope.${scope}`)}</p>
    </>
  )
}

function MainAction({ t, flow, state }: OpenProps): ReactElement | null {
  if (state.stage === 'done') return null
  if (state.stage === 'refused') {
    return (
      <button type="button" className="tb-button tb-primary" onClick={() => void flow.preview(state)}>
        {t('retry')}
      </button>
    )
  }
  const plan = state.stage === 'planning' ? undefined : state.plan
  const label = plan?.snapshot === null ? 'rewind.conversation' : plan?.canBranch === false ? 'rewind.files' : 'rewind'
  return (
    <button
      type="button"
      className="tb-button tb-primary"
      disabled={state.stage !== 'preview' || (state.plan.snapshot === null && !state.plan.canBranch)}
      onClick={() => void flow.confirm()}
    >
      {t(state.stage === 'applying' ? 'rewind.applying' : label)}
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
      onClose={() => flow.close()}
    >
      <h2 id="tb-title">{t(state.stage === 'done' ? 'done.title' : 'rewind.title', { turn: state.turn })}</h2>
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
