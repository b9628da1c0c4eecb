import { counted } from '../../contract/amounts.ts'
import { isOthersWork } from '../../contract/authors.ts'
import type { Conflict } from '../../contract/conflicts.ts'
import { byPath, isOutside } from '../../contract/paths.ts'
import {
  countPlan,
  type Plan,
  type PlanItem,
  type PlanWarning,
  type RestoreResult,
  type Selection,
  selectItems,
  type SkippedPath,
  unsettledConflicts,
} from '../../contract/plan.ts'
import { section } from '../output.ts'
import {
  describeConflicts,
  describeFailed,
  describeLabels,
  describeSkipped,
  describeWarning,
  shownPath,
} from '../wording.ts'

/** What `restore`, `undo` and `revert` print. Where nothing was applied, `id` and `rescue` are null. */
export interface PlanReport extends Omit<RestoreResult, 'id'> {
  readonly id: string | null
  readonly warnings: readonly PlanWarning[]
  /** For a revert: those that are not settled. */
  readonly conflicts?: readonly Conflict[]
  /** For a revert: paths where it takes back a change that may be someone's outside DSH. */
  readonly uncertain?: readonly string[]
}

/** What a report says beyond the result of applying. */
export function notesOn(plan: Plan, selection: Selection): Pick<PlanReport, 'warnings' | 'conflicts' | 'uncertain'> {
  const warnings = warningsOf(plan, selection)
  if (plan.kind !== 'revert') return { warnings }
  return {
    warnings,
    conflicts: unsettledConflicts(plan, selection),
    uncertain: selectItems(plan.items, selection).flatMap(({ path, uncertain }) => (uncertain ? path : [])),
  }
}

/** The report of a plan that its conflicts keep from being applied, if they do. */
export function heldBack(plan: Plan, selection: Selection): PlanReport | undefined {
  if (unsettledConflicts(plan, selection).length === 0) return undefined
  return { ...forecast(plan, selection), restored: [], deleted: [], uncertain: [] }
}

const isRemoval = (item: PlanItem): boolean => item.target.kind === 'absent'

/** Someone else's work that the selection leaves alone needs no warning. */
const warningsOf = (plan: Plan, selection: Selection): PlanWarning[] =>
  plan.warnings.filter(({ kind }) => kind !== 'others-work' || selectItems(plan.items, selection).some(isOthersWork))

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
    ...notesOn(plan, selection),
  }
}

function describeItem(item: PlanItem, { viewer }: Plan): string {
  const state = isRemoval(item) ? item.now : item.target
  const notes = [
    state.kind === 'file' && state.gitIgnored ? ' (git-ignored)' : '',
    item.uncertain ? ' (may include changes from outside DSH)' : '',
    item.preImage ? ' (from its earliest saved copy)' : '',
    // In a folder with no session, every change is the user's own.
    viewer && item.labels ? `  [${describeLabels(item.labels)}]` : '',
  ]
  return `  ${isRemoval(item) ? 'delete ' : 'restore'}  ${shownPath(item.path, state)}${notes.join('')}`
}

const outsideHint = (skipped: readonly SkippedPath[]): string[] =>
  skipped.some(({ path, reason }) => reason === 'left-out' && isOutside(path))
    ? ['A path outside the workspace is restored only with --outside PATH.']
    : []

export function describePlan(plan: Plan, selection: Selection): string[] {
  const { skipped, failed, warnings, conflicts = [] } = forecast(plan, selection)
  const counts = countPlan(plan, selection)
  const folders = counts.foldersRemoved > 0 ? `, ${counted(counts.foldersRemoved, 'empty folder')} to remove` : ''
  return [
    ...selectItems(plan.items, selection).map((item) => describeItem(item, plan)),
    ...(plan.viewer && plan.items.length > 0
      ? [`"This session" is ${JSON.stringify(plan.viewer.title || plan.viewer.session)}.`]
      : []),
    ...describeSkipped(skipped),
    ...outsideHint(skipped),
    ...describeFailed('Cannot be restored:', failed),
    ...describeConflicts(conflicts),
    ...warnings.map(describeWarning),
    `${counts.restored} to restore, ${counts.deleted} to delete${folders}, ${counts.unchanged} unchanged.`,
  ]
}

const TOOK_BACK_OTHERS = "Warning: this took back changes that were not, or may not have been, the session's own."

/** Undo passes over a restore that changed nothing, so none is promised for it. */
function describeWritten({ restored, deleted, rescue }: PlanReport): string[] {
  if (restored.length + deleted.length === 0) return ['No file was changed.']
  return [
    `Restored ${counted(restored.length, 'path')} and deleted ${deleted.length}.`,
    ...(rescue ? [`What was there is in snapshot ${rescue}; "turnback undo" brings it back.`] : []),
  ]
}

export function describeResult(report: PlanReport): string[] {
  const { skipped, failed, warnings, notCarried = [], conflicts = [], uncertain = [] } = report
  if (conflicts.length > 0) return [...describeConflicts(conflicts), 'Nothing was written.']
  return [
    ...describeSkipped(skipped),
    ...outsideHint(skipped),
    ...describeFailed('Failed:', failed),
    ...section('These may have included changes from outside DSH:', uncertain),
    ...section('Subagents that could not be carried into the branch:', notCarried),
    ...warnings.map((warning) => (warning.kind === 'others-work' ? TOOK_BACK_OTHERS : describeWarning(warning))),
    ...describeWritten(report),
  ]
}
