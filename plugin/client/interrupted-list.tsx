import { type ReactElement, useEffect, useState } from 'react'
import { shownKindOf } from '../../src-main/contract/restores.ts'
import type { Interrupted } from '../../src-main/contract/storage.ts'
import type { PageReply } from '../host/page-contract.ts'
import type { SlotProps } from './dsh.ts'
import { Button, Notice, Status, Text } from './elements.tsx'
import type { Host } from './host.ts'
import { useObservable } from './observable.ts'
import type { RewindFlow } from './rewind-flow.ts'
import { describeProblem } from './strings.ts'

interface Props extends SlotProps {
  readonly host: Host
  readonly flow: RewindFlow
}

function Entry({ t, flow, entry }: Omit<Props, 'host'> & { readonly entry: Interrupted }): ReactElement {
  const { id, rewound, time, paths, workspacePath } = entry
  const kind = shownKindOf(entry)
  const when = new Date(time).toLocaleString(t('locale'), { dateStyle: 'medium', timeStyle: 'short' })
  return (
    <li className="tb-interrupted">
      <div id={`tb-interrupted-${id}`}>
        <div>{kind === 'rewind' && rewound ? t('rewind.title', { turn: rewound.turn }) : t(`interrupted.${kind}`)}</div>
        <div className="tb-path">{workspacePath}</div>
        <div className="tb-text">{`${when} · ${t(paths === 1 ? 'count.path' : 'count.paths', { count: paths })}`}</div>
      </div>
      {(['rollback', 'finish'] as const).map((action) => (
        <Button
          key={action}
          look="outline"
          aria-describedby={`tb-interrupted-${id}`}
          onClick={() => void flow.preview({ restore: id, action, kind })}
        >
          {t(`recover.${action}`)}…
        </Button>
      ))}
    </li>
  )
}

function Entries({ t, host, flow }: Props): ReactElement {
  const isDialogOpen = useObservable(flow.state) !== null
  const [reply, setReply] = useState<PageReply<readonly Interrupted[]>>()
  useEffect(() => {
    if (isDialogOpen) return undefined
    const outdated = new AbortController()
    void host.call('interrupted', {}, outdated.signal).then((next) => outdated.signal.aborted || setReply(next))
    return () => outdated.abort()
  }, [host, isDialogOpen])

  if (!reply) return <Status>{t('interrupted.loading')}</Status>
  if (!reply.ok) return <Notice>{describeProblem(t, reply.refusal)}</Notice>
  if (reply.value.length === 0) return <Text>{t('interrupted.none')}</Text>
  return (
    <>
      <Notice>{t('interrupted.about')}</Notice>
      <ul className="tb-list" aria-label={t('interrupted')}>
        {reply.value.map((entry) => (
          <Entry key={entry.id} t={t} flow={flow} entry={entry} />
        ))}
      </ul>
    </>
  )
}

/** The restores that a kill or a power cut left unfinished, in every workspace. */
export function InterruptedList(props: Props): ReactElement {
  const { t, host } = props
  const isConnected = useObservable(host.link) === 'connected'
  return (
    <section>
      <h3>{t('interrupted')}</h3>
      {isConnected ? <Entries {...props} /> : <Text>{t('interrupted.unknown')}</Text>}
    </section>
  )
}
