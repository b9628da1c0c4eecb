import { Plug } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PairResult } from '../../../src-main/contract/app.ts'
import { useAction, useRoute } from '../../api/queries.ts'
import { useFormat } from '../../i18n/format.ts'
import { Button } from '../../ui/button.tsx'
import { Copyable } from '../../ui/copyable.tsx'
import { ErrorNotice, Notice } from '../../ui/notice.tsx'
import { PairingProgress } from './pairing-progress.tsx'
import { useStrings } from './strings.ts'

export function PairPanel(): ReactNode {
  const t = useStrings()
  const { pairings = [], attached = [] } = useRoute('app/status', {}).data ?? {}
  const pair = useAction('pairings/pair')
  const code = useAction('pairings/code')
  const begun = pairings.length > 0
  return (
    <div className="flex flex-col gap-3">
      <p className="text-muted">{t.help}</p>
      <div className="flex gap-2">
        <Button variant={begun ? 'plain' : 'primary'} icon={Plug} busy={pair.isPending} onClick={() => pair.mutate({})}>
          {begun ? t.pairAgain : t.pair}
        </Button>
        <Button variant="link" busy={code.isPending} onClick={() => code.mutate({})}>
          {t.getCode}
        </Button>
      </div>
      <ErrorNotice error={pair.error ?? code.error} />
      {code.data && <PairingCode {...code.data} />}
      {!pair.isPending &&
        pairings.map(({ id, dshHome }) => (
          <PairingProgress
            key={id}
            dshHome={dshHome}
            namesHome={pairings.length > 1}
            isAttached={attached.some(({ home }) => home === dshHome)}
            onDesktopQuit={() => pair.mutate({ dshHome, desktopIsQuit: true })}
          />
        ))}
      {begun && pair.data && <Failures result={pair.data} />}
    </div>
  )
}

function Failures({ result: { profiles } }: { readonly result: PairResult }): ReactNode {
  const t = useStrings()
  return profiles
    .filter(({ failed }) => failed)
    .map(({ name, problem }) => (
      <Notice key={name} tone="danger">
        {t.notInstalled(name)}
        <p className="text-xs whitespace-pre-wrap text-muted">{problem}</p>
      </Notice>
    ))
}

function PairingCode({ code, expiresAt }: { readonly code: string; readonly expiresAt: number }): ReactNode {
  const t = useStrings()
  const format = useFormat()
  // Its running out sends no event.
  const check = useRoute('pairings/check-code', { code }, { live: true }).data
  if (check?.valid === false) return <Notice>{t.codeGone}</Notice>
  return (
    <div role="group" aria-label={t.code} className="flex flex-col gap-1.5">
      <p>{t.codeHelp(format.time(expiresAt))}</p>
      <Copyable text={code} />
    </div>
  )
}
