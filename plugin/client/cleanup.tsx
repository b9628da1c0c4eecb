// The two kinds of clean-up. Each shows what would go, and has a button of its own.
import { type ReactElement, type ReactNode, useEffect, useState } from 'react'
import { HIDDEN_DAYS } from '../../src-main/contract/history.ts'
import { describeDrops, notesOnCleaned, notesOnCleanup } from '../../src-main/contract/words/cleanup.ts'
import { joinSentences } from '../../src-main/contract/words/plan.ts'
import type { PageCalls, PageReply } from '../host/page-contract.ts'
import { Button, Notice, Status, Text } from './elements.tsx'
import type { Host } from './host.ts'
import { PathList } from './path-lists.tsx'
import { describeProblem, languageOf, sizeOf, type Translate } from './strings.ts'

interface Props {
  readonly t: Translate
  readonly host: Host
}

type Apply = <Name extends keyof PageCalls>(
  name: Name,
  input: PageCalls[Name]['input'],
  tell: (value: PageCalls[Name]['output']) => string[],
) => Promise<void>

interface ChoiceProps<Name extends keyof PageCalls> extends Props {
  readonly title: string
  readonly preview: Name
  readonly children: (preview: PageCalls[Name]['output'], apply: Apply) => ReactNode
}

/** Goes from a preview to the sentences of its outcome. After a refusal it can be previewed again. */
function Choice<Name extends 'preview-cleanup' | 'orphans'>(props: ChoiceProps<Name>): ReactElement {
  const { t, host, title, preview, children } = props
  const [reply, setReply] = useState<PageReply<PageCalls[Name]['output']>>()
  const [outcome, setOutcome] = useState<string>()
  useEffect(() => void host.call(preview, {}).then(setReply), [host, preview])

  const apply: Apply = async (name, input, tell) => {
    setReply(undefined)
    const applied = await host.call(name, input)
    if (applied.ok) setOutcome(joinSentences(tell(applied.value)))
    else setReply(applied)
  }
  function retry(): void {
    setReply(undefined)
    void host.call(preview, {}).then(setReply)
  }
  return (
    <div className="tb-group">
      <h3 className="tb-heading">{title}</h3>
      {!reply && <Status>{outcome ?? t('busy')}</Status>}
      {reply?.ok && children(reply.value, apply)}
      {reply?.ok === false && (
        <>
          <Notice>{describeProblem(t, reply.refusal)}</Notice>
          <Button look="outline" onClick={retry}>
            {t('retry')}
          </Button>
        </>
      )}
    </div>
  )
}

function OldSnapshots({ t, host }: Props): ReactElement {
  const language = languageOf(t)
  return (
    <Choice t={t} host={host} title={t('cleanup.old')} preview="preview-cleanup">
      {(preview, apply) => (
        <>
          <Text>
            {joinSentences([
              t('cleanup.ask', { count: preview.snapshots.length }),
              ...(preview.data?.length ? [describeDrops(language, preview.data)] : []),
              ...(preview.bytes > 0 ? [t('cleanup.frees', { size: sizeOf(preview.bytes) })] : []),
              ...notesOnCleanup(language, preview),
            ])}
          </Text>
          <Button
            look="outline"
            onClick={() =>
              void apply('cleanup', { preview: preview.id }, (result) => [
                t('cleanup.done', { count: result.removedSnapshots, size: sizeOf(result.freedBytes) }),
                ...notesOnCleaned(language, result),
              ])
            }
          >
            {t('cleanup')}
          </Button>
        </>
      )}
    </Choice>
  )
}

function OrphanedSessions({ t, host }: Props): ReactElement {
  const title = t('orphans.title')
  function hide(apply: Apply, snapshots: readonly string[]): void {
    void apply('hide-orphans', { snapshots }, ({ hidden }) => [
      ...(hidden > 0 ? [t('orphans.done', { count: hidden, days: HIDDEN_DAYS })] : []),
      ...(hidden < snapshots.length ? [t('orphans.passed', { count: snapshots.length - hidden })] : []),
    ])
  }
  return (
    <Choice t={t} host={host} title={title} preview="orphans">
      {({ sessions, unreachable }, apply) => (
        <>
          {unreachable.length > 0 && <Notice>{t('orphans.unreachable', { homes: unreachable.join(', ') })}</Notice>}
          {sessions.length === 0 ? (
            <Text>{t('orphans.none')}</Text>
          ) : (
            <>
              <PathList
                t={t}
                label={title}
                rows={sessions}
                render={(session) => (
                  <SessionRow t={t} title={session.title} unit="snapshots" count={session.snapshots.length} />
                )}
              />
              <Text>{t('orphans.about', { days: HIDDEN_DAYS })}</Text>
              <Button
                look="outline"
                onClick={() =>
                  hide(
                    apply,
                    sessions.flatMap(({ snapshots }) => snapshots),
                  )
                }
              >
                {t('orphans.delete')}
              </Button>
            </>
          )}
        </>
      )}
    </Choice>
  )
}

interface SessionRowProps {
  readonly t: Translate
  readonly title: string
  readonly unit: 'snapshots' | 'turns'
  readonly count: number
  readonly isOpen?: boolean
}

export function SessionRow({ t, title, unit, count, isOpen }: SessionRowProps): ReactElement {
  return (
    <div className="tb-row">
      <span className="tb-name" title={title}>
        {title || t('list.untitled')}
      </span>
      {isOpen && <span className="tb-mark">{t('list.this-session')}</span>}
      <span className="tb-reason">{t(count === 1 ? `list.${unit}.one` : `list.${unit}`, { count })}</span>
    </div>
  )
}

export function Cleanup(props: Props): ReactElement {
  return (
    <>
      <OldSnapshots {...props} />
      <OrphanedSessions {...props} />
    </>
  )
}
