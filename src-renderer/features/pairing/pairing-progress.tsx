import type { ReactNode } from 'react'
import { joinSentences } from '../../../src-main/contract/words/plan.ts'
import { useRoute } from '../../api/queries.ts'
import { Button } from '../../ui/button.tsx'
import { Copyable } from '../../ui/copyable.tsx'
import { ErrorNotice, Notice } from '../../ui/notice.tsx'
import { useStrings } from './strings.ts'

interface ProgressProps {
  readonly dshHome: string
  readonly namesHome: boolean
  readonly isAttached: boolean
  readonly onDesktopQuit: () => void
}

/** How far one DSH is paired, and what the user still has to do. */
export function PairingProgress({ dshHome, namesHome, isAttached, onDesktopQuit }: ProgressProps): ReactNode {
  const t = useStrings()
  // A step taken in DSH or in a terminal sends no event.
  const { data, error } = useRoute('pairings/steps', { dshHome }, { live: true })
  if (!data) return <ErrorNotice error={error} />
  const { installedIn, steps } = data
  const isDone = steps.length === 0
  return (
    <>
      {namesHome && <p className="font-medium wrap-anywhere">{dshHome}</p>}
      {isAttached && <Notice tone="success">{joinSentences([t.attached, t.reload])}</Notice>}
      {!isAttached && isDone && <Notice>{joinSentences([t.paired, t.restart])}</Notice>}
      {!isDone && <Notice tone="warning">{installedIn.length > 0 ? t.partlyPaired : t.notPaired}</Notice>}
      {!isDone && (
        <ol aria-label={t.steps} className="flex list-decimal flex-col gap-2.5 pl-6 wrap-anywhere">
          {steps.map((step) => (
            <li key={JSON.stringify(step)} className="space-y-1.5 pl-1">
              <p>{t.step(step)}</p>
              {step.kind === 'run' && <Copyable text={step.line} />}
              {step.kind === 'confirm-desktop' && (
                <Button variant="primary" onClick={onDesktopQuit}>
                  {t.installInDesktop}
                </Button>
              )}
            </li>
          ))}
          <li className="pl-1">{t.restart}</li>
        </ol>
      )}
      {installedIn.length > 0 && <p className="text-muted">{t.installed(installedIn.join(', '))}</p>}
    </>
  )
}
