import { NOW, type TimelineRow } from '../../src-main/contract/history.ts'
import type { RevertStrings } from './strings.ts'

export type RevertRequest = {
  readonly kind: 'revert'
  /** What the dialog quotes: a prompt, a command or a session's title. */
  readonly about?: string
} & (
  | { readonly workspace: string; readonly from: string; readonly to: string }
  | { readonly session: string; readonly turn?: number; readonly step?: number }
)

/** Null where the row's changes are not known, or not finished. */
export function revertOf(row: TimelineRow): RevertRequest | null {
  const { span, point } = row
  if (!span || !point || span.to === NOW) return null
  if (row.kind === 'between') return { kind: 'revert', workspace: point.workspace, ...span }
  if (row.kind !== 'turn') return null
  return { kind: 'revert', session: row.turn.session, turn: row.turn.turn, about: row.turn.prompt }
}

export function titleOf(request: RevertRequest, { titles }: RevertStrings): string {
  if (!('session' in request)) return titles.span
  const { turn, step } = request
  return turn === undefined ? titles.session : step === undefined ? titles.turn(turn) : titles.step(turn, step)
}
