import type { ReactElement } from 'react'
import { joinSentences, wordFor } from '../../src-main/contract/words/plan.ts'
import { REASON_WORDS } from '../../src-main/contract/words/reasons.ts'
import type { Protection } from '../host/page-contract.ts'
import type { TurnSlotProps } from './dsh.ts'
import { Button } from './elements.tsx'
import type { Host } from './host.ts'
import { EditIcon, RevertIcon, RewindIcon, WarningIcon } from './icons.tsx'
import { TurnLosses } from './losses.tsx'
import { useObservable } from './observable.ts'
import { RevealButton, useOutcome } from './reveal-button.tsx'
import type { RewindFlow } from './rewind-flow.ts'
import { isKey, languageOf, type Translate } from './strings.ts'

export function describeGap(t: Translate, protection: Protection | undefined): string | undefined {
  if (protection?.state === 'partial') return t('turn.partial')
  if (protection?.state !== 'unprotected') return undefined
  const key = `gap.${protection.cause}`
  // Only the plugin knows why it had no link to the app.
  const reason = isKey(key) ? t(key) : wordFor(REASON_WORDS[languageOf(t)].gaps, protection.cause)
  return joinSentences([t('turn.unprotected', { reason }), protection.detail])
}

interface Props extends TurnSlotProps {
  readonly host: Host
  readonly flow: RewindFlow
}

export function TurnRow({ host, flow, sessionId, node, t }: Props): ReactElement | null {
  const { turn } = node.data
  const turns = useObservable(host.protection(sessionId))
  const link = useObservable(host.link)
  const [outcome, setOutcome] = useOutcome<string>()
  if (turns === null) return null
  const protection = turns?.[turn]
  const isUnknown = protection?.state === 'unknown' && link !== 'connected' && link !== 'connecting'
  const warning = isUnknown ? t('turn.unknown') : describeGap(t, protection)
  function retry(): void {
    const target = { session: sessionId, turn }
    void flow.preview(target)
    void flow.editPrompt(target)
  }
  return (
    <div className="tb-turn" data-turnback-turn={turn} data-protection={protection?.state}>
      {protection?.state === 'saving' && <span className="tb-saving">{t('turn.saving')}</span>}
      {warning && (
        <span className="tb-gap" role="status">
          <WarningIcon />
          {warning}
        </span>
      )}
      {outcome && (
        <span className="tb-gap" role="status">
          {outcome}
        </span>
      )}
      <span className="tb-turn-actions">
        {protection?.state !== 'unprotected' && (
          <RevealButton host={host} session={sessionId} turn={turn} page="review" onOutcome={setOutcome} t={t} />
        )}
        <RevealButton host={host} session={sessionId} turn={turn} onOutcome={setOutcome} t={t} />
        <Button onClick={retry}>
          <EditIcon />
          {t('edit')}
        </Button>
        {protection?.state !== 'unprotected' && (
          <Button title={t('revert.scope')} onClick={() => void flow.preview({ session: sessionId, revert: turn })}>
            <RevertIcon />
            {t('revert')}
          </Button>
        )}
        <Button
          aria-label={t('rewind.title', { turn })}
          title={t('rewind.title', { turn })}
          onClick={() => void flow.preview({ session: sessionId, turn })}
        >
          <RewindIcon />
          {t('rewind')}
        </Button>
      </span>
      <TurnLosses protection={protection} t={t} />
    </div>
  )
}
