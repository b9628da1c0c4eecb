import type { Conflict } from '../../contract/conflicts.ts'
import { byPath, isOutside } from '../../contract/paths.ts'
import { labelsIn, type PlanRow, rowsOf } from '../../contract/plan-rows.ts'
import {
  isOffer,
  type ItemWarning,
  type Plan,
  type PlanItem,
  type RestoreResult,
  type SkippedPath,
  writeOutcome,
} from '../../contract/plan.ts'
import type { AddedBack, RepositoryNote } from '../../contract/repositories.ts'
import { type RestoreRecord, shownKindOf } from '../../contract/restores.ts'
import {
  effectOf,
  forecastOf,
  marksOf,
  type Selection,
  selectItems,
  skipOf,
  tallyOf,
  unsettledConflicts,
  type Warning,
} from '../../contract/selection.ts'
import { counted } from '../../contract/words/amounts.ts'
import { nameOfRow, typedReinstalls, whatRowIs } from '../../contract/words/leftovers.ts'
import { ENGLISH, typedWarning } from '../../contract/words/plan.ts'
import { notesFor, typedPassages, typedRepositories, wordAddedBack } from '../../contract/words/repositories.ts'
import { section, timeOf } from '../output.ts'
import { describeConflicts, describeFailed, describeLosses, describeSkipped } from '../wording.ts'

/** What `restore`, `undo` and `revert` print. Where nothing was applied, `id` and `rescue` are null. */
export interface PlanReport extends Omit<RestoreResult, 'id'> {
  readonly id: string | null
  readonly warnings: readonly Warning[]
  /** The one that the files return to. */
  readonly snapshot: string | null
  /** As they were before anything was written. */
  readonly repositories: readonly RepositoryNote[]
  /** With `--git`. */
  readonly git?: readonly AddedBack[] | undefined
  /** For an undo: the write that it takes back. */
  readonly undoes?: RestoreRecord | undefined

  /** For a revert or an undo: those that are not settled. */
  readonly conflicts?: readonly Conflict[]
  /** For a revert: paths where it takes back a change that may be someone's outside DSH. */
  readonly uncertain?: readonly string[]
}

/** What a report says beyond the result of applying. */
export function notesOn(
  plan: Plan,
  selection: Selection,
): Pick<PlanReport, 'warnings' | 'conflicts' | 'uncertain' | 'undoes' | 'snapshot' | 'repositories'> {
  const { warnings, conflicts, chosen } = forecastOf(plan, selection)
  const repositories = notesFor(
    plan.repositories,
    [...chosen].map(({ path }) => path),
  )
  const notes = { warnings, snapshot: plan.snapshot, repositories }
  if (plan.kind === 'undo') return { ...notes, conflicts, undoes: plan.undoes }
  if (plan.kind !== 'revert') return notes
  return {
    ...notes,
    conflicts,
    uncertain: [...chosen].flatMap(({ path, uncertain }) => (uncertain ? path : [])),
  }
}

/** The report of a plan that its conflicts keep from being applied, if they do. */
export function heldBack(plan: Plan, selection: Selection): PlanReport | undefined {
  if (unsettledConflicts(plan, selection).length === 0) return undefined
  return {
    ...dryRunReport(plan, selection),
    outcome: 'nothing',
    restored: [],
    deleted: [],
    tally: tallyOf([], {}),
    uncertain: [],
  }
}

const isRemoval = (item: PlanItem): boolean => effectOf(item, {}) === 'delete'

/** What applying the plan would report. */
export function dryRunReport(plan: Plan, selection: Selection): PlanReport {
  const chosen = selectItems(plan.items, selection)
  const applied = new Set(chosen)
  const leftOut = plan.items.filter((item) => !applied.has(item)).map(skipOf)
  return {
    id: null,
    outcome: writeOutcome(plan.refused, chosen.length > 0),
    restored: chosen.filter((item) => !isRemoval(item)).map(({ path }) => path),
    deleted: chosen.filter(isRemoval).map(({ path }) => path),
    tally: tallyOf(chosen, selection),
    skipped: [...plan.skipped, ...leftOut].sort(byPath),
    failed: plan.refused,
    rescue: null,
    open: null,
    ...notesOn(plan, selection),
  }
}

function describeRow(row: PlanRow, { viewer }: Plan): string {
  const [what, labels] = [whatRowIs(ENGLISH, row), labelsIn(row)]
  const notes = [
    what ? ` (${what})` : '',
    ...marksOf(row.lead, {}).map((mark) => ` (${ENGLISH.marks[mark]})`),
    row.items.some(({ warnings }) => warnings?.includes('edited-since')) ? ' (edited since)' : '',
    row.items.some(({ uncertain }) => uncertain) ? ' (may include changes from outside DSH)' : '',
    // In a folder with no session, every change is the user's own.
    viewer && labels.length > 0 ? `  [${labels.map((label) => ENGLISH.authors[label]).join(', ')}]` : '',
  ]
  return `  ${row.effect === 'delete' ? 'delete ' : 'restore'}  ${nameOfRow(row)}${notes.join('')}`
}

const describeWarning = (warning: Warning): string => typedWarning(warning, '--exclude')

const hintsOn = (skipped: readonly SkippedPath[]): string[] => [
  ...(skipped.some(({ path, reason }) => reason === 'left-out' && isOutside(path))
    ? ['A path outside the workspace is restored only with --outside PATH.']
    : []),
  ...(skipped.some(isOffer)
    ? ['Ignored data and databases that are left by default are restored with --include PATH.']
    : []),
]

/** With `--git`, what becomes of each lost ref takes the place of the loss. */
function describeRepositories({ repositories, snapshot, restored, git }: PlanReport, isDone: boolean): string[] {
  const notes = notesFor(repositories, restored).map((note) => (git ? { ...note, lost: [] } : note))
  return [
    ...typedRepositories(notes, snapshot, isDone),
    ...(git ? typedPassages(wordAddedBack('en', git, isDone)) : []),
  ]
}

export function describePlan(plan: Plan, selection: Selection, git?: readonly AddedBack[]): string[] {
  const report = { ...dryRunReport(plan, selection), git }
  const { skipped, failed, warnings, conflicts = [] } = report
  const { chosen, counts } = forecastOf(plan, selection)
  const { sources, data } = rowsOf([...chosen], selection)
  return [
    ...describeLosses(skipped),
    ...describeRepositories(report, false),
    ...(plan.undoes ? [ENGLISH.undoes(plan.undoes, timeOf(plan.undoes.time))] : []),
    ...sources.map((row) => describeRow(row, plan)),
    ...(data.length > 0 ? [`${ENGLISH.rows.data}:`, ...data.map((row) => describeRow(row, plan))] : []),
    ...(plan.viewer && plan.items.length > 0
      ? [`"This session" is ${JSON.stringify(plan.viewer.title || plan.viewer.session)}.`]
      : []),
    ...describeSkipped(skipped),
    ...hintsOn(skipped),
    ...describeFailed('Cannot be restored:', failed),
    ...describeConflicts(conflicts),
    ...warnings.map(describeWarning),
    `${ENGLISH.counts(counts).join(', ')}.`,
  ]
}

/** Once it is written, advice on leaving a path out comes too late. */
const AFTERWARDS: Record<ItemWarning, string> = {
  'uncertain-work': "Warning: this took back changes that may not have been the session's own.",
  'others-work': "Warning: this took back changes that were not, or may not have been, the session's own.",
  'edited-since': 'Warning: this also took back edits that were made afterwards.',
  'maybe-edited': 'Warning: any edits that were made afterwards were taken back too.',
}

function describeWritten({ restored, tally, rescue }: PlanReport): string[] {
  return [
    tally.data || tally.repositories
      ? `${ENGLISH.written(tally, 0).join(', ')}.`
      : `Restored ${counted(tally.restored, 'path')} and deleted ${tally.deleted}.`,
    ...(rescue ? [`What was there is in snapshot ${rescue}; "turnback undo" brings it back.`] : []),
    ...typedReinstalls(restored),
  ]
}

export function describeResult(report: PlanReport): string[] {
  const { undoes, skipped, failed, warnings, notCarried = [], conflicts = [], uncertain = [] } = report
  if (conflicts.length > 0) return [...describeConflicts(conflicts), 'Nothing was written.']
  const leftovers = [
    ...describeLosses(skipped),
    ...describeRepositories(report, true),
    ...(undoes
      ? [`Undo of the ${undoes.isDrop ? 'dropped change' : shownKindOf(undoes)} of ${timeOf(undoes.time)}.`]
      : []),
    ...describeSkipped(skipped),
    ...hintsOn(skipped),
    ...describeFailed('Failed:', failed),
    ...section('Subagents that could not be carried into the branch:', notCarried),
  ]
  // Nothing was taken back then, and there is nothing to undo.
  if (report.restored.length + report.deleted.length === 0) {
    const general = warnings.filter((warning) => !('paths' in warning))
    return [...leftovers, ...general.map(describeWarning), 'No file was changed.']
  }
  return [
    ...leftovers,
    ...section('These may have included changes from outside DSH:', uncertain),

    ...warnings.flatMap((warning) =>
      'paths' in warning ? section(AFTERWARDS[warning.kind], warning.paths) : describeWarning(warning),
    ),

    ...describeWritten(report),
  ]
}
