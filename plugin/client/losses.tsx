import { type ReactElement, useState } from 'react'
import { isBeyondHelp, type Loss } from '../../src-main/contract/losses.ts'
import { wordLosses } from '../../src-main/contract/words/losses.ts'
import { joinSentences } from '../../src-main/contract/words/plan.ts'
import type { Protection } from '../host/page-contract.ts'
import { recall, remember } from './browser-storage.ts'
import type { SessionSlotProps } from './dsh.ts'
import { Button } from './elements.tsx'
import { WarningIcon } from './icons.tsx'
import { useObservable } from './observable.ts'
import type { Controls } from './rewind-flow.ts'
import { languageOf, type Translate } from './strings.ts'

const SHOWN_LOSSES = 4

const lossesOf = (protection: Protection | undefined): readonly Loss[] =>
  (protection?.state !== 'unprotected' && protection?.losses) || []

/** For a turn's row, which stands above its prompt. */
export function TurnLosses({
  protection,
  t,
}: {
  readonly protection: Protection | undefined
  readonly t: Translate
}): ReactElement | null {
  const losses = lossesOf(protection)
  if (losses.length === 0) return null
  return (
    <div className="tb-turn-losses" role="status" data-lasting={isBeyondHelp(losses)}>
      <WarningIcon />
      <div>
        <strong>{t('losses.below')}</strong>
        {wordLosses(languageOf(t), losses, SHOWN_LOSSES).map((line, index) => (
          <p key={index}>{line}</p>
        ))}
      </div>
    </div>
  )
}

/** By the end of a long turn its row has scrolled away, so the newest turn's worst loss shows above the composer too. */
export function LossBar({ host, sessionId, t }: SessionSlotProps & Controls): ReactElement | null {
  const turns = useObservable(host.protection(sessionId))
  const [dismissed, setDismissed] = useState<string>()
  const [turn, protection] = Object.entries(turns ?? {}).at(-1) ?? []
  const losses = lossesOf(protection)
  const key = `losses:${sessionId}:${turn}`
  if (losses.length === 0 || key === dismissed || recall(key)) return null
  return (
    <div className="tb-bar tb-loss-bar" data-lasting={isBeyondHelp(losses)}>
      <WarningIcon />
      <span>{joinSentences(wordLosses(languageOf(t), losses, 2))}</span>
      <Button
        onClick={() => {
          remember(key, 'dismissed')
          setDismissed(key)
        }}
      >
        {t('dismiss')}
      </Button>
    </div>
  )
}
