import { type ReactNode, useId, useMemo, useState } from 'react'
import type { Choice, Conflict } from '../../../src-main/contract/conflicts.ts'
import type { Change } from '../../../src-main/contract/files.ts'
import { useReasons } from '../../i18n/reasons.ts'
import { Button } from '../../ui/button.tsx'
import { PathLabel } from '../../ui/path-label.tsx'
import { DiffView, type Origin } from '../diff/diff-view.tsx'
import { ChoiceLabel } from './choice-label.tsx'
import { picksOf } from './choices.ts'
import { settle, useFlow } from './flow.ts'
import { HunkCard } from './hunk-card.tsx'
import { changeOf } from './plan-row.tsx'
import { useRevertStrings } from './revert-strings.ts'

interface ConflictViewProps {
  readonly workspace: string
  readonly conflict: Conflict
  /** What the plan does to the file. */
  readonly result: Change
  readonly origin: Origin
}

export function ConflictView(props: ConflictViewProps): ReactNode {
  const t = useRevertStrings()
  const { conflict } = props
  const choices = useFlow(({ flow }) => flow?.choices)
  const picks = picksOf(conflict, choices)
  return (
    <section aria-label={t.conflictsIn(conflict.path)} className="flex h-full flex-col">
      {conflict.hunks.length > 0 ? <ByHunk {...props} picks={picks} /> : <Whole {...props} picks={picks} />}
    </section>
  )
}

interface SettlingProps extends ConflictViewProps {
  readonly picks: readonly (Choice | null)[]
}

function ByHunk({ workspace, conflict, result, picks }: SettlingProps): ReactNode {
  const t = useRevertStrings()
  const reasons = useReasons()
  const [wantsResult, setWantsResult] = useState(false)
  const isSettled = conflict.choice !== null
  if (wantsResult && isSettled) {
    const back = (
      <Button autoFocus onClick={() => setWantsResult(false)}>
        {t.showConflicts}
      </Button>
    )
    return <DiffView workspace={workspace} change={result} actions={back} />
  }
  const pickAll = (choice: Choice): void => void settle(conflict, [...picks].fill(choice))
  return (
    <>
      <div className="flex min-h-10 shrink-0 flex-wrap items-center justify-end gap-x-1 border-b px-3 py-1">
        <h2 className="min-w-0 grow basis-16 font-semibold">
          <PathLabel path={conflict.path} />
        </h2>
        <span className="px-1 text-xs text-muted tabular-nums">
          {t.progress(picks.filter(Boolean).length, picks.length)}
        </span>
        <Button variant="quiet" onClick={() => pickAll('keep')}>
          {t.keepAll}
        </Button>
        <Button variant="quiet" onClick={() => pickAll('revert')}>
          {t.revertAll}
        </Button>
        <Button disabled={!isSettled} onClick={() => setWantsResult(true)}>
          {t.showResult}
        </Button>
      </div>
      <div className="relative flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto bg-surface p-3 *:shrink-0 low:gap-2 low:p-2">
        <p className="text-muted">{t.whyByHunk(reasons.conflicts[conflict.reason])}</p>
        {conflict.hunks.map((hunk, index) => (
          <HunkCard
            key={hunk.line}
            hunk={hunk}
            number={index + 1}
            picked={picks[index] ?? null}
            onPick={(choice) => void settle(conflict, picks.with(index, choice))}
          />
        ))}
      </div>
    </>
  )
}

function Whole({ workspace, conflict, origin, picks: [picked = null] }: SettlingProps): ReactNode {
  const t = useRevertStrings()
  const reasons = useReasons()
  const group = useId()
  const { path, reason, kept, reverted } = conflict
  const change = useMemo(() => changeOf({ path, now: kept, target: reverted }), [path, kept, reverted])
  const { outcomes } = t
  const help = {
    keep: kept.kind === 'absent' ? outcomes.staysDeleted : outcomes.keep,
    revert: {
      added: outcomes.recreated,
      deleted: outcomes.deleted,
      modified: reason === 'mode' ? outcomes.mode : outcomes.revert,
    }[kept.kind === 'absent' ? 'added' : reverted.kind === 'absent' ? 'deleted' : 'modified'],
  }
  return (
    <>
      <div className="shrink-0 border-b bg-surface p-3">
        <p id={group}>{t.whyWhole(reasons.conflicts[reason])}</p>
        <div role="radiogroup" aria-labelledby={group} className="mt-2.5 grid grid-cols-2 gap-2">
          {(['keep', 'revert'] as const).map((choice) => (
            <ChoiceLabel
              key={choice}
              group={group}
              choice={choice}
              picked={picked}
              onPick={() => void settle(conflict, [choice])}
              help={help[choice]}
              className="rounded-lg border border-line-strong bg-canvas px-3 py-2 has-checked:border-accent"
            />
          ))}
        </div>
      </div>
      <DiffView
        workspace={workspace}
        change={change}
        origin={origin}
        actions={<span className="truncate text-xs text-muted">{t.wholeDiff}</span>}
      />
    </>
  )
}
