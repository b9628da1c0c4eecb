import type { RestoreKind } from '../../../src-main/contract/restores.ts'
import { sessionHolding, type Viewer } from '../../../src-main/contract/authors.ts'
import { NOW, type TimelineRow, type Turn } from '../../../src-main/contract/history.ts'
import type { Plan } from '../../../src-main/contract/plan.ts'
import type { Input } from '../../../src-main/contract/routes/index.ts'
import type { Step } from '../../../src-main/contract/steps.ts'
import { call } from '../../api/client.ts'
import type { Settlement } from './choices.ts'
import type { RevertStrings } from './revert-strings.ts'

export type RevertRequest = {
  readonly kind: 'revert'
  /** What the dialog quotes: a prompt, a command or a session's title. */
  readonly about?: string
} & (
  | { readonly workspace: string; readonly from: string; readonly to: string }
  | { readonly session: string; readonly turn?: number; readonly step?: number }
)

export type PlanRequest =
  | { readonly kind: 'rewind'; readonly session: string; readonly turn: number; readonly step?: number }
  | { readonly kind: 'restore'; readonly workspace: string; readonly snapshot: string; readonly paths?: string[] }
  | ({ readonly kind: 'hunk' } & Input<'plans/hunk'>)
  | ({ readonly kind: 'recover'; readonly interrupted: RestoreKind } & Input<'plans/recover'>)
  | { readonly kind: 'undo'; readonly workspace: string; readonly restore: string }
  | RevertRequest

/** The way back from a row. An inherited turn is rewound in the branch, so that its undo leads back there. */
export function requestFor(
  workspace: string,
  row: TimelineRow,
  viewer: Viewer,
): Exclude<PlanRequest, { kind: 'hunk' | 'recover' | 'revert' }> | null {
  if (row.kind === 'turn') return { kind: 'rewind', session: sessionHolding(row.turn, viewer), turn: row.turn.turn }
  if (row.kind === 'restore' && !row.restore.undone) return { kind: 'undo', workspace, restore: row.restore.id }
  return row.point && { kind: 'restore', workspace, snapshot: row.point.id }
}

export function fetchPlan(request: PlanRequest, settle: Settlement[], viewer: string | undefined): Promise<Plan> {
  if (request.kind === 'revert') return call('plans/revert', { ...request, settle, offers: true })
  const { kind, ...input } = { viewer, ...request, settle, offers: true }
  return call(`plans/${kind}`, input)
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
