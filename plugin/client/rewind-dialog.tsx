import { type ReactElement, useState } from 'react'
import { reinstallsAfter } from '../../src-main/contract/lock-files.ts'
import { leftoversOf } from '../../src-main/contract/plan-rows.ts'
import { untick } from '../../src-main/contract/ticks.ts'
import { Button, Notice, Status, Text } from './elements.tsx'
import { Modal } from './modal.tsx'
import { useObservable } from './observable.ts'
import { FailedList, LeftAlone, Losses } from './path-lists.tsx'
import { PlanView } from './plan-view.tsx'
import { RepositoryNotes } from './repository-notes.tsx'
import { hasChangedFiles, resultTitle } from './result-title.ts'
import { RevealButton } from './reveal-button.tsx'
import { PromptBox, RewindChoices } from './rewind-choices.tsx'
import {
  type Controls,
  forecastFor,
  isRecovery,
  isUnanswered,
  type Preview,
  promptToSend,
  type RewindState,
  type Target,
} from './rewind-flow.ts'
import { describeProblem, type Key, planWords, type Translate } from './strings.ts'
import { describeGap } from './turn-row.tsx'

interface OpenProps extends Controls {
  readonly state: RewindState
}

function titleOf(t: Translate, state: RewindState): string {
  const { target } = state
  if (state.stage === 'done') return resultTitle(t, target, state.result)
  if (isRecovery(target)) return t(`recover.${target.action}.title`, { what: planWords(t).kinds[target.kind] })
  if ('revert' in target) return t('revert.title', { turn: target.revert })
  if ('undo' in target) return t(target.isFilesOnly ? 'undo.action' : 'undo')
  return 'turn' in target
    ? t(target.snapshot ? 'rewind.title.snapshot' : 'rewind.title', { turn: target.turn })
    : t('restore')
}

function explanationOf(target: Target, preview: Preview): Key {
  const { canBranch } = preview.plan
  if (isRecovery(target)) return canBranch ? 'recover.branch.scope' : `recover.${target.action}.scope`
  if ('undo' in target) return target.isFilesOnly ? 'scope.files' : 'undo.scope'
  if ('revert' in target) return 'revert.scope'
  const { reach } = forecastFor(preview)
  if (!reach) return 'scope.nothing'
  return canBranch || !('turn' in target) ? `scope.${reach}` : 'scope.no-branch'
}

function actionOf(target: Target, preview?: Preview): Key {
  if (preview?.stage === 'applying') return 'turn' in target ? 'rewind.applying' : 'recover.applying'
  if ('revert' in target) return preview && forecastFor(preview).stopsAgents ? 'stop.revert' : 'revert'
  if (preview && forecastFor(preview).stopsAgents) {
    return promptToSend(preview) !== undefined ? 'stop.send' : 'turn' in target ? 'stop.rewind' : 'stop.restore'
  }
  if (isRecovery(target)) return `recover.${target.action}`
  if (!('turn' in target)) return 'undo' in target ? 'undo.action' : 'action.restore'
  if (!preview) return 'rewind'
  if (promptToSend(preview) !== undefined) return 'edit.send'
  const scope = forecastFor(preview).reach ?? 'conversation'
  return scope === 'both' ? 'rewind' : `rewind.${scope}`
}

function Gap({ t, host, session, turn }: Controls & { session: string; turn: number }): ReactElement | null {
  const gap = describeGap(t, useObservable(host.protection(session))?.[turn])
  return gap ? <Notice>{gap}</Notice> : null
}

function Body(props: OpenProps): ReactElement {
  const { t, flow, state } = props
  if (state.stage === 'planning') return <Status>{t('rewind.planning')}</Status>
  if (state.stage === 'refused') return <Notice>{describeProblem(t, state.problem)}</Notice>
  if (state.stage === 'done') {
    const { restored, tally, failed, skipped, notCarried } = state.result
    const [words, leftovers] = [planWords(t), leftoversOf(skipped)]
    return (
      <>
        <Losses t={t} leftovers={leftovers} />
        <Text>{words.written(tally, failed.length).join(' · ')}</Text>
        {reinstallsAfter(restored).map((reinstall) => (
          <Text key={reinstall.lockFile}>
            {words.rows.reinstall(reinstall)} <code className="tb-command">{reinstall.command}</code>
          </Text>
        ))}
        {!state.opened && <Notice>{t('done.not-opened')}</Notice>}
        {notCarried?.length ? <Notice>{t('done.not-carried', { names: notCarried.join(', ') })}</Notice> : null}
        <RepositoryNotes {...props} />
        <FailedList t={t} title="done.failed" paths={failed} />
        <LeftAlone t={t} leftovers={leftovers} />
        {state.unsent && (
          <>
            <Notice>{t('edit.unsent')}</Notice>
            <textarea className="tb-input" aria-label={t('edit.label')} readOnly value={state.unsent} />
          </>
        )}
      </>
    )
  }
  const { target, problem } = state
  const forecast = forecastFor(state)
  const isStopping = forecast.stopsAgents
  const conflicts = forecast.conflicts.map(({ path }) => path)
  return (
    <fieldset className="tb-contents" disabled={isUnanswered(state)}>
      <PromptBox {...props} state={state} />
      {problem && !(isStopping && problem.code === 'agent-working') && (
        <Notice>{isUnanswered(state) ? t('unanswered') : describeProblem(t, problem)}</Notice>
      )}
      {isStopping && <Notice>{t('stop.about')}</Notice>}
      {'turn' in target && !target.snapshot && <Gap {...props} {...target} />}
      {'session' in target && (
        <ConflictNotice
          {...props}
          session={target.session}
          revert={'revert' in target ? target.revert : undefined}
          paths={conflicts}
          onLeave={() => flow.choose({ ticks: untick(state.ticks, conflicts) })}
        />
      )}
      <RewindChoices {...props} state={state} />
      <Text>{t(explanationOf(target, state))}</Text>
      {forecast.withFiles && <RepositoryNotes {...props} />}
      {(forecast.withFiles || isRecovery(target)) && (
        <PlanView t={t} preview={state} onChange={(ticks) => flow.choose({ ticks })} />
      )}
    </fieldset>
  )
}

function MainAction({ t, flow, state }: OpenProps): ReactElement | null {
  const { target } = state
  if (state.stage === 'done') {
    // No bar follows a restore that leaves the conversation where it is, so its way back is here.
    const { id, open } = state.result
    return open || !hasChangedFiles(state.result) || isRecovery(target) || 'undo' in target ? null : (
      <Button
        look="outline"
        onClick={() => void flow.preview({ session: target.session, undo: id, isFilesOnly: true })}
      >
        {t('undo.action')}…
      </Button>
    )
  }
  if (state.stage === 'refused') {
    return state.problem.code === 'nothing-to-recover' ? null : (
      <Button look="primary" onClick={() => void flow.preview(target, state)}>
        {t('retry')}
      </Button>
    )
  }
  const isReady = state.stage === 'preview' && forecastFor(state).canConfirm && promptToSend(state)?.trim() !== ''
  return (
    <Button look="primary" disabled={!isReady} onClick={() => void flow.confirm()}>
      {t(actionOf(target, state.stage === 'planning' ? undefined : state))}
    </Button>
  )
}

export function RewindDialog(props: Controls): ReactElement | null {
  const { t, flow } = props
  const state = useObservable(flow.state)
  return (
    state && (
      <Modal
        title={titleOf(t, state)}
        dismiss={t(state.stage === 'done' ? 'close' : 'cancel')}
        isLocked={state.stage === 'applying'}
        onClose={() => flow.close()}
        action={<MainAction {...props} state={state} />}
      >
        <Body {...props} state={state} />
      </Modal>
    )
  )
}

interface ConflictProps extends Controls {
  readonly session: string
  readonly revert: number | undefined
  readonly paths: readonly string[]
  readonly onLeave: () => void
}

function ConflictNotice({ t, host, session, revert, paths, onLeave }: ConflictProps): ReactElement | null {
  const [outcome, setOutcome] = useState<string>()
  if (paths.length === 0) return null
  return (
    <>
      <Notice>{t('revert.conflicts')}</Notice>
      <div className="tb-line">
        <RevealButton t={t} host={host} session={session} turn={revert} onOutcome={setOutcome} />
        <Button look="outline" onClick={onLeave}>
          {t('revert.leave')}
        </Button>
      </div>
      {outcome && <Status>{outcome}</Status>}
    </>
  )
}
