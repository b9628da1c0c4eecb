import { type ReactElement, useState } from 'react'
import type { SessionSnapshot, SessionSnapshots } from '../../src-main/contract/dsh.ts'
import { HIDDEN_DAYS, type Snapshot } from '../../src-main/contract/history.ts'
import { describeHoldings, PROTECTION_WORDS } from '../../src-main/contract/words/protection.ts'
import type { PageCalls, Problem } from '../host/page-contract.ts'
import { Cleanup, SessionRow } from './cleanup.tsx'
import type { SessionSlotProps } from './dsh.ts'
import { Button, Notice, Status, Text } from './elements.tsx'
import { useReply } from './host.ts'
import { HistoryIcon } from './icons.tsx'
import { Modal } from './modal.tsx'
import { useObservable } from './observable.ts'
import { PathList, SkippedList } from './path-lists.tsx'
import { RevealButton } from './reveal-button.tsx'
import type { Controls, Target } from './rewind-flow.ts'
import { describeProblem, type Key, languageOf, sizeOf, type Translate } from './strings.ts'

type Props = Controls & SessionSlotProps

/** The outcome of the last action, or with `confirm` a question about the next. */
interface Message {
  readonly text: string
  readonly action?: string
  readonly confirm?: () => Promise<void>
}

interface RowProps {
  readonly t: Translate
  readonly snapshot: Snapshot
  readonly origin: string
  readonly actions: readonly (readonly [Key, (name: string) => void])[]
}

function SnapshotRow({ t, snapshot: { id, label, time }, origin, actions }: RowProps): ReactElement {
  const name = label ? `${origin} · ${label}` : origin
  return (
    <div className="tb-row tb-snapshot">
      <span className="tb-name" id={`tb-${id}`} title={label}>
        {name}
      </span>
      <span className="tb-reason">
        {new Date(time).toLocaleString(t('locale'), { dateStyle: 'short', timeStyle: 'short' })}
      </span>
      {actions.map(([key, act]) => (
        <Button key={key} aria-describedby={`tb-${id}`} onClick={() => act(name)}>
          {t(key)}…
        </Button>
      ))}
    </div>
  )
}

function SnapshotList({ t, host, flow, sessionId: session, onClose }: Props & { onClose: () => void }): ReactElement {
  const reply = useReply(host, 'snapshots', session)
  const [label, setLabel] = useState('')
  const [isBusy, setBusy] = useState(false)
  const [isCleaning, setCleaning] = useState(false)
  const [message, setMessage] = useState<Message>()
  const [refusal, setRefusal] = useState<Problem>()

  async function run<Name extends keyof PageCalls>(
    name: Name,
    input: PageCalls[Name]['input'],
    tell: (value: PageCalls[Name]['output']) => Message,
  ): Promise<void> {
    if (isBusy) return
    setBusy(true)
    setRefusal(undefined)
    setMessage({ text: t('busy') })
    const outcome = await host.call(name, input)
    setBusy(false)
    setMessage(outcome.ok ? tell(outcome.value) : undefined)
    if (!outcome.ok) setRefusal(outcome.refusal)
  }

  const take = (): Promise<void> =>
    run('capture', { session, label: label.trim() }, () => {
      setLabel('')
      return { text: t('list.taken') }
    })

  function preview(target: Target): void {
    onClose()
    void flow.preview(target)
  }

  function render(snapshot: SessionSnapshot): ReactElement {
    const { id, turn, nextTurn, kind } = snapshot
    const askToDelete = (name: string): void =>
      setMessage({
        text: t('list.delete', { name: name.replace(/^(.{60}).+/su, '$1…'), days: HIDDEN_DAYS }),
        action: t('action.delete'),
        confirm: () => run('hide', { session, snapshot: id }, () => ({ text: t('list.deleted') })),
      })
    const target = turn ? { session, turn } : { session, snapshot: id, ...(nextTurn && { turn: nextTurn }) }
    return (
      <SnapshotRow
        t={t}
        snapshot={snapshot}
        origin={turn ? t('turn', { turn }) : t(kind === 'baseline' ? 'list.baseline' : 'list.manual')}
        actions={[
          ['turn' in target ? 'rewind' : 'action.restore', () => preview(target)],
          ['action.delete', askToDelete],
        ]}
      />
    )
  }

  // It has no Delete, since clean-up spares a recent rescue whatever DSH says.
  const renderRescue = (rescue: SessionSnapshots['rescues'][number]): ReactElement => (
    <SnapshotRow
      t={t}
      snapshot={rescue}
      origin={t(rescue.write ? `list.rescue.${rescue.write}` : 'list.rescue')}
      actions={[['action.restore', () => preview({ session, snapshot: rescue.id })]]}
    />
  )

  if (isCleaning) {
    return (
      <Modal
        title={t('cleanup')}
        dismiss={t('close')}
        onClose={onClose}
        aside={
          <Button autoFocus onClick={() => setCleaning(false)}>
            {t('list.back')}
          </Button>
        }
      >
        <Cleanup t={t} host={host} />
      </Modal>
    )
  }

  const list = reply?.ok ? reply.value : undefined
  const problem = reply?.ok === false ? reply.refusal : refusal
  const tell = (text: string | undefined): void => setMessage(text ? { text } : undefined)
  return (
    <Modal
      title={t('list')}
      dismiss={t('close')}
      onClose={onClose}
      aside={
        <>
          <RevealButton t={t} host={host} session={session} onOutcome={tell} />
          <Button onClick={() => setCleaning(true)}>{t('cleanup')}…</Button>
        </>
      }
    >
      <form
        className="tb-line"
        onSubmit={(event) => {
          event.preventDefault()
          void take()
        }}
      >
        <input
          className="tb-input"
          aria-label={t('list.label')}
          placeholder={t('list.label')}
          maxLength={1000}
          value={label}
          onChange={(event) => setLabel(event.target.value)}
        />
        <Button type="submit" look="primary">
          {t('list.take')}
        </Button>
      </form>
      {!reply && <Status>{t('busy')}</Status>}
      {list && (
        <>
          {list.snapshots.length > 0 ? (
            // By itself, the list would shrink to nothing when the others are unfolded.
            <div>
              <PathList t={t} label={t('list')} rows={list.snapshots} render={render} />
            </div>
          ) : (
            <Text>{t('list.none')}</Text>
          )}
          {list.rescues && list.rescues.length > 0 && (
            <details>
              <summary className="tb-heading">{t('list.rescues', { count: list.rescues.length })}</summary>
              <div className="tb-group">
                <PathList
                  t={t}
                  label={t('list.rescues', { count: list.rescues.length })}
                  rows={list.rescues}
                  render={renderRescue}
                />
                <p className="tb-note">{t('list.rescues.about')}</p>
              </div>
            </details>
          )}
          {list.sessions && list.sessionLimit && (
            <details>
              <summary className="tb-heading">{t('list.sessions')}</summary>
              <div className="tb-group">
                <PathList
                  t={t}
                  label={t('list.sessions')}
                  rows={list.sessions}
                  render={({ id, title, turns }) => (
                    <SessionRow t={t} title={title} unit="turns" count={turns} isOpen={id === session} />
                  )}
                />
                <p className="tb-note">{t('list.sessions.about', { limit: list.sessionLimit })}</p>
              </div>
            </details>
          )}
          {list.protection && (
            <div className="tb-line">
              <Text>{describeHoldings(PROTECTION_WORDS[languageOf(t)], list.protection)}</Text>
              <RevealButton t={t} host={host} session={session} page="protection" onOutcome={tell} />
            </div>
          )}
          <SkippedList
            t={t}
            title="list.unprotected"
            paths={list.unprotected.map(({ path, reason }) => ({ path, reason: 'uncovered-now', cause: reason }))}
          />
          <p className="tb-link tb-text" data-link={list.quota.state === 'fine' ? 'connected' : undefined}>
            {t('list.status', { size: sizeOf(list.quota.bytesOnDisk), limit: sizeOf(list.quota.limit) })}
          </p>
          {list.quota.damaged > 0 && <Notice>{t('list.damaged')}</Notice>}
        </>
      )}
      <div className="tb-group tb-outcome">
        {problem && <Notice>{describeProblem(t, problem)}</Notice>}
        {message && (
          <div className="tb-line tb-prompt" key={message.text}>
            <Status>{message.text}</Status>
            {message.confirm && <Button onClick={() => setMessage(undefined)}>{t('cancel')}</Button>}
            {message.confirm && (
              <Button look="outline" autoFocus onClick={() => void message.confirm?.()}>
                {message.action}
              </Button>
            )}
          </div>
        )}
      </div>
    </Modal>
  )
}

export function SnapshotButton(props: Props): ReactElement | null {
  const { t, host, sessionId } = props
  const [openFor, setOpenFor] = useState<string>()
  const isSubagent = useObservable(host.protection(sessionId)) === null
  if (isSubagent) return null
  return (
    <>
      <Button className="tb-button tb-quiet tb-opener" aria-haspopup="dialog" onClick={() => setOpenFor(sessionId)}>
        <HistoryIcon />
        {t('list')}
      </Button>
      {openFor === sessionId && <SnapshotList {...props} onClose={() => setOpenFor(undefined)} />}
    </>
  )
}
