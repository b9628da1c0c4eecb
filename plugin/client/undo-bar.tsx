import { type ReactElement, useState } from 'react'
import { recall, remember } from './browser-storage.ts'
import type { SessionSlotProps } from './dsh.ts'
import { Button } from './elements.tsx'
import { useReply } from './host.ts'
import { RewindIcon, WarningIcon } from './icons.tsx'
import type { Controls } from './rewind-flow.ts'

/** Above the composer of a branch, until its rewind is undone or the bar is dismissed. */
export function UndoBar({ t, host, flow, sessionId: session }: Controls & SessionSlotProps): ReactElement | null {
  const reply = useReply(host, 'rewound', session)
  const [dismissed, setDismissed] = useState<string>()
  if (!reply?.ok || !reply.value?.rewound) return null
  const { id, kind, rewound, outcome } = reply.value
  const { turn, step } = rewound
  // It cannot be dismissed, since the files may be half restored.
  if (outcome === 'unfinished') {
    return (
      <div className="tb-bar">
        <WarningIcon />
        <span>{t('bar.unfinished', { turn })}</span>
        {(['rollback', 'finish'] as const).map((action) => (
          <Button key={action} onClick={() => void flow.preview({ restore: id, action, kind })}>
            {t(`recover.${action}`)}…
          </Button>
        ))}
      </div>
    )
  }
  if (id === dismissed || recall(id)) return null
  const title = step ? t('done.title.step', { turn, step }) : t('done.title', { turn })
  return (
    <div className="tb-bar">
      <RewindIcon />
      <span>{outcome === 'partly' ? t('bar.partly', { title }) : title}</span>
      <Button onClick={() => void flow.preview({ session, undo: id })}>{t('undo')}</Button>
      <Button
        onClick={() => {
          remember(id, 'dismissed')
          setDismissed(id)
        }}
      >
        {t('dismiss')}
      </Button>
    </div>
  )
}
