import type { ReactNode } from 'react'
import type { TimelineRow } from '../../src-main/contract/history.ts'
import { useRoute } from '../api/queries.ts'
import { describePoint, describeRow } from '../timeline/describe-row.ts'
import { useStrings as useTimelineStrings } from '../timeline/strings.ts'
import { rowOfTurn } from './ends.ts'
import { useStrings } from './strings.ts'

interface RunNameProps {
  readonly workspace: string
  readonly rows: readonly TimelineRow[]
  readonly snapshot: string
  /** An older snapshot, the nearer the cheaper. */
  readonly since: string | undefined
}

/** The snapshot that a run tried. A step's snapshot has no row, so it is named by the step that led up to it. */
export function RunName({ workspace, rows, snapshot, since }: RunNameProps): ReactNode {
  const t = useStrings()
  const words = useTimelineStrings()
  const opened = rows.findLast(({ point }) => point?.id === snapshot)
  const closed = rows.findLast(({ span }) => span?.to === snapshot)
  const ends = opened || closed || !since ? null : { workspace, good: since, bad: snapshot }
  const { data, isLoading } = useRoute('bisect/culprit', ends)
  if (opened) return describePoint(opened, words)
  if (closed) return t.after(describeRow(closed, words).title, closed.kind === 'turn' ? closed.turn.turn : undefined)
  if (isLoading) return null
  const author = data?.authors.at(-1)
  if (!author || !('step' in author)) return t.duringTurn
  const row = rowOfTurn(rows, author)
  return t.afterStep(author.turn, author.step, row ? describeRow(row, words).title : words.noPrompt)
}
