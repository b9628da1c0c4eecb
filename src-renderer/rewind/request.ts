import { sessionHolding, type Viewer } from '../../src-main/contract/authors.ts'
import type { TimelineRow } from '../../src-main/contract/history.ts'
import type { Plan } from '../../src-main/contract/plan.ts'
import type { Input } from '../../src-main/contract/routes/index.ts'
import { call } from '../api/client.ts'
import type { Settlement } from '../revert/choices.ts'
import type { RevertRequest } from '../revert/request.ts'

export type PlanRequest =
  | { readonly kind: 'rewind'; readonly session: string; readonly turn: number; readonly step?: number }
  | { readonly kind: 'restore'; readonly workspace: string; readonly snapshot: string; readonly paths?: string[] }
  | ({ readonly kind: 'hunk' } & Input<'plans/hunk'>)
  | ({ readonly kind: 'recover' } & Input<'plans/recover'>)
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

export function fetchPlan(request: PlanRequest, settle: Settlement[]): Promise<Plan> {
  if (request.kind === 'revert') return call('plans/revert', { ...request, settle })
  const { kind, ...input } = request
  return call(`plans/${kind}`, input)
}
