import { byPath, isOutside } from '../contract/paths.ts'
import {
  countPlan,
  type Plan,
  type PlanItem,
  type PlanWarning,
  type RestoreResult,
  type Selection,
  selectItems,
  type SkippedPath,
} from '../contract/plan.ts'
import { counted, section } from './output.ts'
import { describeFailed, describeSkipped, describeWarning, shownPath } from './wording.ts'

/** What `restore` and `undo` print. Where nothing was applied, `id` and `rescue` are null. */
export interface PlanReport extends Omit<RestoreResult, 'id'> {
  readonly id: string | null
  readonly warnings: readonly PlanWarning[]
}

const isRemoval = (item: PlanItem): boolean => item.target.kind === 'absent'

/** What applying the plan would report. */
export function forecast(plan: Plan, selection: Selection): PlanReport {
  const chosen = selectItems(plan.items, selection)
  const applied = new Set(chosen)
  const leftOut = plan.items
    .filter((item) => !applied.has(item))
    .map(({ path }): SkippedPath => ({ path, reason: 'left-out' }))
  return {
    id: null,
    restored: chosen.filter((item) => !isRemoval(item)).map(({ path }) => path),
    deleted: chosen.filter(isRemoval).map(({ path }) => path),
    skipped: [...plan.skipped, ...leftOut].sort(byPath),
    failed: plan.refused,
    rescue: null,
    open: null,
    warnings: plan.warnings,
  }
}

function describeItem(item: PlanItem): string {
  const state = isRemoval(item) ? item.now : item.target
  const notes = [
    state.kind === 'file' && state.gitIgnored ? ' (git-ignored)' : '',
    item.preImage ? ' (from its earliest saved copy)' : '',
  ]
  return `  ${isRemoval(item) ? 'delete ' : 'restore'}  ${shownPath(item.path, state)}${notes.join('')}`
}

const outsideHint = (skipped: readonly SkippedPath[]): string[] =>
  skipped.some(({ path, reason }) => reason === 'left-out' && isOutside(path))
    ? ['A path outside the workspace is restored only with --outside PATH.']
    : []

export function describePlan(plan: Plan, selection: Selection): string[] {
  const { skipped, failed } = forecast(plan, selection)
  const counts = countPlan(plan, selection)
  const folders = counts.foldersRemoved > 0 ? `, ${counted(counts.foldersRemoved, 'empty folder')} to remove` : ''
  return [
    ...selectItems(plan.items, selection).map(describeItem),
    ...describeSkipped(skipped),
    ...outsideHint(skipped),
    ...describeFailed('Cannot be restored:', failed),
    ...plan.warnings.map(describeWarning),
    `${counts.restored} to restore, ${counts.deleted} to delete${folders}, ${counts.unchanged} unchanged.`,
  ]
}

export function describeResult(report: PlanReport): string[] {
  const { restored, deleted, skipped, failed, rescue, warnings, notCarried = [] } = report
  return [
    ...describeSkipped(skipped),
    ...outsideHint(skipped),
    ...describeFailed('Failed:', failed),
    ...section('Subagents that could not be carried into the branch:', notCarried),
    ...warnings.map(describeWarning),
    `Restored ${counted(restored.length, 'path')} and deleted ${deleted.length}.`,
    ...(rescue ? [`What was there is in snapshot ${rescue}; "turnback undo" brings it back.`] : []),
  ]
}
