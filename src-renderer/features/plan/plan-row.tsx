import { ChevronDown, ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Conflict } from '../../../src-main/contract/conflicts.ts'
import type { Change } from '../../../src-main/contract/files.ts'
import { isPartlyTicked, isTicked, type PlanRow } from '../../../src-main/contract/plan-rows.ts'
import type { PlanItem } from '../../../src-main/contract/plan.ts'
import { effectOf, type Mark } from '../../../src-main/contract/selection.ts'
import { nameOfRow, notesOnRow } from '../../../src-main/contract/words/leftovers.ts'
import { capitalised } from '../../../src-main/contract/words/plan.ts'
import { usePlanWords, useReasons } from '../../i18n/reasons.ts'
import type { Viewpoint } from '../../state/timeline.ts'
import { Badge } from '../../ui/badge.tsx'
import { IconButton } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/fields.tsx'
import { PathLabel } from '../../ui/path-label.tsx'
import { AuthorBadges } from '../authors/author-badges.tsx'
import { ConflictState } from './conflict-notice.tsx'
import { useStrings } from './strings.ts'

const EFFECT_COLOURS = { recreate: 'text-added', delete: 'text-removed', restore: 'text-muted' }
const STATUSES = { recreate: 'added', delete: 'deleted', restore: 'modified' } as const

export const changeOf = (item: PlanItem): Change => ({
  path: item.path,
  status: STATUSES[effectOf(item, {})],
  before: item.now,
  after: item.target,
})

/** Beside the name, several marks would leave no room for it. */
export const goBelow = (marks: readonly Mark[]): boolean => marks.length > 1

interface PlanRowProps {
  readonly row: PlanRow
  readonly conflict: Conflict | undefined
  readonly viewpoint: Viewpoint
  readonly marks: readonly Mark[]
  readonly chosen: ReadonlySet<PlanItem>
  readonly onToggle: () => void
  /** It is shown below its fold, which has said what there is to say of it. */
  readonly isInFold: boolean
  readonly isOpen: boolean
  readonly onOpen: () => void
}

export function PlanRowCells({
  row,
  conflict,
  viewpoint,
  marks,
  chosen,
  onToggle,
  isInFold,
  isOpen,
  onOpen,
}: PlanRowProps): ReactNode {
  const t = useStrings()
  const words = usePlanWords()
  const reasons = useReasons()
  const [ticked, mixed] = [isTicked(row, chosen), isPartlyTicked(row, chosen)]
  const name = nameOfRow(row)
  const notes = isInFold ? '' : notesOnRow(words, row).map(capitalised).join(' · ')
  const badges = marks.map((mark) => (
    <Badge key={mark} tone={mark === 'outside' ? 'warning' : 'neutral'} help={t.marksHelp[mark]}>
      {reasons.marks[mark]}
    </Badge>
  ))
  return (
    <>
      <span role="gridcell" className={`flex ${isInFold ? 'pl-7' : ''}`}>
        <Checkbox
          aria-label={row.rows ? name : row.path}
          tabIndex={-1}
          checked={ticked}
          mixed={mixed}
          onChange={onToggle}
        />
      </span>
      <span role="gridcell" className="flex min-w-0 flex-1 items-center gap-1.5">
        <span className="min-w-0">
          <PathLabel path={name} />
          {notes && (
            <span title={notes} className="block truncate text-xs text-muted">
              {notes}
            </span>
          )}
          {goBelow(marks) && <span className="mt-0.5 flex gap-1">{badges}</span>}
        </span>
        {!goBelow(marks) && badges}
        <span className="ml-auto flex max-w-2/3 shrink-0 gap-1 overflow-hidden">
          {row.rows ? (
            <IconButton
              icon={isOpen ? ChevronDown : ChevronRight}
              label={t.unfold(name)}
              aria-expanded={isOpen}
              tabIndex={-1}
              onClick={onOpen}
            />
          ) : (
            <AuthorBadges authors={row.lead.authors} viewpoint={viewpoint} />
          )}
        </span>
      </span>
      <span
        role="gridcell"
        className={`min-w-18 shrink-0 pl-1 text-right text-xs ${ticked || mixed ? EFFECT_COLOURS[row.effect] : 'text-muted line-through'}`}
      >
        {conflict && ticked ? <ConflictState conflict={conflict} /> : words.effects[row.effect]}
      </span>
    </>
  )
}
