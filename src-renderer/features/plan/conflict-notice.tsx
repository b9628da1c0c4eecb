import { ArrowDown, CircleCheck, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Conflict } from '../../../src-main/contract/conflicts.ts'
import type { Plan } from '../../../src-main/contract/plan.ts'
import { unsettledConflicts } from '../../../src-main/contract/selection.ts'
import type { Ticks } from '../../../src-main/contract/ticks.ts'
import { Button } from '../../ui/button.tsx'
import { Notice } from '../../ui/notice.tsx'
import { updateFlow, useFlow } from './flow.ts'
import { useRevertStrings } from './revert-strings.ts'

/** At the end of a file's row. */
export function ConflictState({ conflict }: { readonly conflict: Conflict }): ReactNode {
  const t = useRevertStrings()
  const isOpen = conflict.choice === null
  return (
    <span className={`flex items-center justify-end gap-1 ${isOpen ? 'font-medium text-warning' : 'text-added'}`}>
      {isOpen ? <TriangleAlert size={12} /> : <CircleCheck size={12} />}
      {isOpen ? t.conflict : t.settled}
    </span>
  )
}

export function ConflictNotice({ plan, ticks }: { readonly plan: Plan; readonly ticks: Ticks }): ReactNode {
  const t = useRevertStrings()
  const shown = useFlow(({ flow }) => flow?.shown) ?? plan.conflicts[0]?.path
  if (plan.conflicts.length === 0) return null
  const open = unsettledConflicts(plan, ticks).map(({ path }) => path)
  const next = open[(open.findIndex((path) => path === shown) + 1) % open.length]
  // The button stays when it is of no use, so that settling the last conflict moves nothing under the pointer.
  return (
    <Notice
      tone={open.length > 0 ? 'warning' : 'success'}
      action={
        <Button
          icon={ArrowDown}
          className="-my-1 low:my-0"
          disabled={next === undefined || next === shown}
          onClick={() => updateFlow({ shown: next })}
        >
          {t.next}
        </Button>
      }
    >
      {open.length > 0 ? t.open(open.length) : t.allSettled}
    </Notice>
  )
}
