import type { ReactNode } from 'react'
import { type Reach, REACHES } from '../../../src-main/contract/plan.ts'
import { usePlanWords } from '../../i18n/reasons.ts'
import { updateFlow } from './flow.ts'
import { useStrings } from './strings.ts'

interface ScopeChoiceProps {
  readonly available: readonly Reach[]
  readonly scope: Reach | undefined
}

export function ScopeChoice({ available, scope }: ScopeChoiceProps): ReactNode {
  const t = useStrings()
  const { reaches } = usePlanWords()
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-1 border-b px-5 py-2.5 low:py-1.5">
      <div role="radiogroup" aria-label={t.scope} className="flex flex-wrap gap-x-5">
        {REACHES.map((each) => (
          <label
            key={each}
            className="flex h-6 items-center gap-2 font-medium has-disabled:cursor-not-allowed has-disabled:font-normal has-disabled:opacity-45"
          >
            <input
              type="radio"
              name="scope"
              checked={each === scope}
              disabled={!available.includes(each)}
              onChange={() => updateFlow({ scope: each })}
              className="size-3.5 accent-accent-solid"
            />
            {reaches[each]}
          </label>
        ))}
      </div>
      {scope && <p className="text-xs text-muted">{scope === 'files' ? t.filesHelp : t.branchHelp}</p>}
    </div>
  )
}
