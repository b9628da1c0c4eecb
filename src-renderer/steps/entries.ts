import { useMemo } from 'react'
import { sessionHolding, type Viewer } from '../../src-main/contract/authors.ts'
import { NOW, type TimelineRow, type Turn } from '../../src-main/contract/history.ts'
import type { Step } from '../../src-main/contract/steps.ts'
import type { RevertRequest } from '../revert/request.ts'
import type { PlanRequest } from '../rewind/request.ts'
import { useSteps, useUnfolding, type Steps } from './unfolding.ts'

/** A line of the timeline: a row, or below it one of its steps or a note on them. `index` is the row's. */
export interface Entry {
  readonly key: string
  readonly row: TimelineRow
  readonly index: number
  readonly step?: Step
  readonly note?: Steps['coverage']
}

/** What stands for the selection while the note is selected. Steps count from 1. */
export const NOTE = 0

export const entryKey = (row: string, step: number | null): string => (step === null ? row : `${row}#${step}`)

export function useEntries(rows: readonly TimelineRow[]): readonly Entry[] {
  const unfolded = useUnfolding(({ row }) => row)
  const plain = useMemo(() => rows.map((row, index): Entry => ({ key: row.id, row, index })), [rows])
  const open = useMemo(() => plain.find(({ key }) => key === unfolded), [plain, unfolded])
  const found = useSteps(open?.row.kind === 'turn' ? open.row.turn : undefined)
  return useMemo(() => {
    if (!open || !found) return plain
    const below = found.steps.map((step): Entry => ({ ...open, key: entryKey(open.key, step.number), step }))
    if (below.length === 0 || found.coverage !== 'all')
      below.push({ ...open, key: entryKey(open.key, NOTE), note: found.coverage })
    return plain.toSpliced(open.index + 1, 0, ...below)
  }, [plain, open, found])
}

export const rewindOfStep = ({ session, turn }: Turn, { number }: Step, viewer: Viewer): PlanRequest => ({
  kind: 'rewind',
  session: sessionHolding({ session, turn, step: number }, viewer),
  turn,
  step: number,
})

/** Null while the step runs, and for one that changed nothing. */
export const revertOfStep = ({ session, turn }: Turn, { number, span, command }: Step): RevertRequest | null =>
  span.to === NOW || span.to === span.from ? null : { kind: 'revert', session, turn, step: number, about: command }
