// What a plan does not write: its losses, and what it cannot or will not touch.
import { type ReactNode, useMemo } from 'react'
import { byUnit, leftoversOf, type Skip } from '../../../src-main/contract/plan-rows.ts'
import type { FailedPath, Plan } from '../../../src-main/contract/plan.ts'
import {
  nameOfSkip,
  notesOnSkip,
  whyFailed,
  wordLoss,
  wordStanding,
} from '../../../src-main/contract/words/leftovers.ts'
import { capitalised, type PlanWords } from '../../../src-main/contract/words/plan.ts'
import { usePlanWords } from '../../i18n/reasons.ts'
import { Notice } from '../../ui/notice.tsx'
import { type PathReason, ReasonList } from '../../ui/reason-list.tsx'
import { useStrings } from './strings.ts'

export const failedReasons = (words: PlanWords, failed: readonly FailedPath[]): PathReason[] =>
  byUnit(failed).map((failure) => ({
    path: failure.path,
    // Only the system's own words say what an error of no known kind was.
    reason: capitalised(whyFailed(words, failure)) + (failure.reason === 'io' ? ` · ${failure.message}` : ''),
  }))

export const skippedReasons = (words: PlanWords, skips: readonly Skip[]): PathReason[] =>
  skips.map((skip) => ({ path: nameOfSkip(skip), reason: notesOnSkip(words, skip).map(capitalised).join(' · ') }))

export function Losses({ plan }: { readonly plan: Plan }): ReactNode {
  const words = usePlanWords()
  const lines = useMemo(() => leftoversOf(plan.skipped).losses.map((loss) => wordLoss(words, loss)), [plan, words])
  if (lines.length === 0) return null
  return (
    <Notice tone="danger">
      <div className="max-h-24 overflow-y-auto">
        {lines.map((line) => (
          <p key={line}>{line}</p>
        ))}
      </div>
    </Notice>
  )
}

export function NotWritten({ plan }: { readonly plan: Plan }): ReactNode {
  const t = useStrings()
  const words = usePlanWords()
  const { left, standing } = useMemo(() => leftoversOf(plan.skipped), [plan])
  return (
    <div className="shrink-0 bg-surface">
      <Reasons label={t.cannotRestore} colour="text-warning" items={failedReasons(words, plan.refused)} />
      <Reasons label={words.rows.left} colour="text-muted" items={skippedReasons(words, left)} />
      {standing.length > 0 && (
        <p className="border-t px-5 py-2 text-xs wrap-anywhere text-muted">{wordStanding(words, standing)}</p>
      )}
    </div>
  )
}

interface ReasonsProps {
  readonly label: string
  readonly colour: string
  readonly items: readonly PathReason[]
  readonly className?: string
}

export function Reasons({ label, colour, items, className = 'max-h-28' }: ReasonsProps): ReactNode {
  if (items.length === 0) return null
  return (
    <section className="border-t">
      <h3 className={`px-5 pt-2.5 text-xs font-semibold ${colour}`}>
        {label} ({items.length})
      </h3>
      <ReasonList label={label} items={items} className={`px-2 pb-1 ${className}`} />
    </section>
  )
}
