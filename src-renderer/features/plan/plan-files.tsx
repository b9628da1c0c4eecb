import { FileCheck, FileX } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { Conflict } from '../../../src-main/contract/conflicts.ts'
import { isTicked, leftoversOf, type PlanRow, rowsOf } from '../../../src-main/contract/plan-rows.ts'
import type { Plan } from '../../../src-main/contract/plan.ts'
import { marksOf, selectItems, targetOf } from '../../../src-main/contract/selection.ts'
import { tickAll, type Ticks, toggle, untick } from '../../../src-main/contract/ticks.ts'
import { notesOnRow } from '../../../src-main/contract/words/leftovers.ts'
import { isAmiss } from '../../../src-main/contract/words/repositories.ts'
import { usePlanWords } from '../../i18n/reasons.ts'
import { useViewpoint } from '../../state/timeline.ts'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Checkbox } from '../../ui/fields.tsx'
import { VirtualList } from '../../ui/virtual-list.tsx'
import { listedItems } from './choices.ts'
import { updateFlow, useFlow } from './flow.ts'
import { NotWritten } from './leftovers.tsx'
import { goBelow, PlanRowCells } from './plan-row.tsx'
import { OnlyRepository } from './repository-notices.tsx'
import { useRevertStrings } from './revert-strings.ts'
import { RowPreview } from './row-preview.tsx'
import { useStrings } from './strings.ts'

const HEADING = 'flex h-10 shrink-0 items-center gap-1 border-b pr-3 pl-5 text-xs font-semibold text-muted'
/** A list this short is shown whole, and a longer one keeps about as much room. */
const FEW_ROWS = 3

interface Line {
  readonly row: PlanRow
  readonly isInFold: boolean
}

const keyOf = ({ row }: Line): string => row.key

export function PlanFiles({ plan, ticks }: { readonly plan: Plan; readonly ticks: Ticks }): ReactNode {
  const t = useStrings()
  const words = usePlanWords()
  const viewpoint = useViewpoint(plan.workspace, plan.viewer?.session)
  const { onlySession } = ticks
  const items = useMemo(
    () => listedItems(plan).map((item) => (onlySession ? { ...item, target: targetOf(item, { onlySession }) } : item)),
    [plan, onlySession],
  )
  const groups = useMemo(() => rowsOf(items, {}), [items])
  const [opened, setOpened] = useState<readonly string[]>([])
  const [sources, data] = useMemo(
    () => [linesOf(groups.sources, opened), linesOf(groups.data, opened)],
    [groups, opened],
  )
  const conflicts = useMemo(() => new Map(plan.conflicts.map((each) => [each.path, each])), [plan])
  const wanted = useFlow(({ flow }) => flow?.shown) ?? plan.conflicts[0]?.path
  const chosen = useMemo(() => new Set(selectItems(items, ticks)), [items, ticks])

  const rows = [...groups.sources, ...groups.data]
  const singles = rows.flatMap((row) => row.rows ?? row)
  const withDiffs = rows.filter(({ kind }) => kind === 'file' || kind === 'database')
  const shown =
    rows.find(({ key }) => key === wanted) ??
    singles.find((row) => row.key === wanted || row.items.some(({ path }) => path === wanted)) ??
    withDiffs.find((row) => isTicked(row, chosen)) ??
    withDiffs[0] ??
    rows[0]
  if (!shown) return <NothingToWrite plan={plan} />

  const conflictOf = (row: PlanRow): Conflict | undefined =>
    row.rows ? undefined : row.items.map(({ path }) => conflicts.get(path)).find(Boolean)
  const flip = ({ row }: Line): void =>
    updateFlow({ shown: row.key, ticks: toggle(ticks, row.items, isTicked(row, chosen), items) })
  const open = ({ row: { key } }: Line): void =>
    setOpened(opened.includes(key) ? opened.filter((each) => each !== key) : [...opened, key])
  const allTicked = chosen.size > 0 && ticks.exclude.length === 0
  const toggleAll = (): void =>
    updateFlow({
      ticks: allTicked
        ? untick(
            ticks,
            items.map((item) => item.path),
          )
        : tickAll(ticks),
    })

  const list = (label: string, lines: readonly Line[]): ReactNode => (
    <VirtualList
      role="grid"
      label={label}
      items={lines}
      rowHeight={30}
      heightOf={({ row, isInFold }) =>
        (!isInFold && notesOnRow(words, row).length > 0 ? 44 : 30) + (goBelow(marksOf(row.lead, ticks)) ? 22 : 0)
      }
      keyOf={keyOf}
      selected={shown.key}
      onSelect={({ row }) => updateFlow({ shown: row.key })}
      keys={{ ' ': flip, Enter: open }}
      className={lines.length > FEW_ROWS ? 'max-h-fit min-h-24! flex-1' : 'shrink-0'}
      rowClassName="gap-1 pr-3 pl-5"
    >
      {(line) => (
        <PlanRowCells
          {...line}
          viewpoint={viewpoint}
          conflict={conflictOf(line.row)}
          chosen={chosen}
          marks={marksOf(line.row.lead, ticks)}
          onToggle={() => flip(line)}
          isOpen={opened.includes(line.row.key)}
          onOpen={() => open(line)}
        />
      )}
    </VirtualList>
  )

  return (
    <div className="flex min-h-56 flex-1">
      <div className="flex w-[min(30rem,44%)] shrink-0 flex-col overflow-y-auto border-r">
        <div className={HEADING}>
          <Checkbox
            aria-label={t.tickAll}
            checked={allTicked}
            mixed={chosen.size > 0 && chosen.size < items.length}
            onChange={toggleAll}
          />
          {t.ticked(singles.filter((row) => isTicked(row, chosen)).length, singles.length)}
        </div>
        {sources.length > 0 && list(t.files, sources)}
        {data.length > 0 && (
          <>
            <h3 className="shrink-0 px-5 pt-3 pb-1 text-xs font-semibold text-muted">{words.rows.data}</h3>
            {list(words.rows.data, data)}
          </>
        )}
        <div className="mt-auto">
          <NotWritten plan={plan} />
        </div>
      </div>
      <RowPreview
        workspace={plan.workspace}
        row={shown}
        origin={{ plan: plan.id, onlySession }}
        conflict={conflictOf(shown)}
        isTicked={isTicked(shown, chosen)}
      />
    </div>
  )
}

const linesOf = (rows: readonly PlanRow[], opened: readonly string[]): Line[] =>
  rows.flatMap((row) => [
    { row, isInFold: false },
    ...(row.rows && opened.includes(row.key) ? row.rows.map((inner) => ({ row: inner, isInFold: true })) : []),
  ])

function NothingToWrite({ plan }: { readonly plan: Plan }): ReactNode {
  const t = useStrings()
  const revertStrings = useRevertStrings()
  const { losses, left } = leftoversOf(plan.skipped)
  return (
    <>
      {plan.refused.length + losses.length + left.length > 0 ? (
        <EmptyState icon={FileX} title={t.nothingWritable} />
      ) : plan.repositories.some(isAmiss) ? (
        <OnlyRepository />
      ) : plan.kind === 'revert' ? (
        <EmptyState icon={FileCheck} title={revertStrings.nothing}>
          {revertStrings.nothingHelp}
        </EmptyState>
      ) : (
        <EmptyState icon={FileCheck} title={t.alreadyMatch}>
          {t.alreadyMatchHelp}
        </EmptyState>
      )}
      <NotWritten plan={plan} />
    </>
  )
}
