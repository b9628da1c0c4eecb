// Applies the user's ticks to a plan. The preview and the write both use it, so they agree.
import type { Conflict, Target } from './conflicts.ts'
import type { PathState } from './files.ts'
import { ancestorsOf, databaseOfLog, isOutside, isWithin } from './paths.ts'
import {
  type Amounts,
  type ItemWarning,
  type Plan,
  type PlanItem,
  type PlanWarning,
  type Reach,
  type SkippedPath,
  type Tally,
  needsReplace,
} from './plan.ts'

export interface Selection {
  /** Paths to leave out, each with everything below it. */
  readonly exclude?: readonly string[] | undefined
  /** Paths outside the workspace that the user ticked. */
  readonly outside?: readonly string[] | undefined
  /** Paths whose offered items are written too, each with everything below it. */
  readonly include?: readonly string[] | undefined
  /** Only the items marked `bySession`, each to its `sessionTarget` if it has one. */
  readonly onlySession?: boolean | undefined
  /** The second confirmation, for a folder that holds another project. */
  readonly replace?: boolean | undefined
}

export const targetOf = (item: PlanItem, { onlySession }: Selection): Target =>
  (onlySession && item.sessionTarget) || item.target

/** Naming one member of a unit names all, even a member that has no item of its own. */
function unitsNamed(items: readonly PlanItem[], paths: ReadonlySet<string>): Set<string | undefined> {
  const named = new Set(
    [...paths].flatMap((path) => [path, databaseOfLog(path), path.replace(/-shm$/, ''), ...ancestorsOf(path)]),
  )
  return new Set(items.flatMap(({ unit }) => (unit !== undefined && named.has(unit) ? unit : [])))
}

/** Why an item that a selection does not apply is left. */
export const skipOf = ({ path, offered, unit }: PlanItem): SkippedPath => ({
  path,
  reason: offered ?? 'left-out',
  ...(unit !== undefined && { unit }),
})

/** The items that a selection applies. */
export function selectItems(items: readonly PlanItem[], selection: Selection): PlanItem[] {
  const excluded = new Set(selection.exclude)
  const ticked = new Set(selection.outside)
  const isTicked = (path: string): boolean => !isWithin(path, excluded) && (!isOutside(path) || ticked.has(path))
  const out = new Set<string>()
  const included = new Set(selection.include)
  const [includedUnits, excludedUnits] = [unitsNamed(items, included), unitsNamed(items, excluded)]
  const units = new Map<string, string[]>()
  for (const { path, bySession, offered, unit } of items) {
    const isWanted = offered ? isWithin(path, included) || includedUnits.has(unit) : !selection.onlySession || bySession
    if (!isTicked(path) || !isWanted || excludedUnits.has(unit)) out.add(path)
    if (unit !== undefined && !units.get(unit)?.push(path)) units.set(unit, [path])
  }
  const together = [
    ...units.values(),
    ...items.flatMap(({ path, partner }) => (partner === undefined ? [] : [[path, partner]])),
  ]
  // Leaving out one path can leave out another, which in turn keeps a folder or belongs with a further one.
  for (let size = -1; size < out.size;) {
    // Whatever stays on disk keeps the folders above it.
    const stays = (item: PlanItem): boolean =>
      (out.has(item.path) ? item.now : targetOf(item, selection)).kind !== 'absent'
    const kept = new Set(items.flatMap((item) => (stays(item) ? ancestorsOf(item.path) : [])))
    for (const item of items) if (kept.has(item.path) && targetOf(item, selection).kind !== 'folder') out.add(item.path)
    size = out.size
    for (const ends of together)
      if (ends.some((end) => out.has(end) || !isTicked(end))) for (const end of ends) out.add(end)
  }
  return items.filter(({ path }) => !out.has(path))
}

/** While there is one, applying the plan is refused with `conflicts`, and nothing is written. */
export function unsettledConflicts(plan: Plan, selection: Selection): Conflict[] {
  const open = plan.conflicts.filter(({ choice }) => choice === null)
  const chosen = new Set(open.length > 0 ? selectItems(plan.items, selection).map(({ path }) => path) : [])
  return open.filter(({ path }) => chosen.has(path))
}

export const isOthersWork = ({ warnings = [] }: PlanItem): boolean => warnings.includes('others-work')

/** What is offered says itself why it is left, so it needs no word about whose work it is. */
export const isOthersUsualWork = (item: PlanItem): boolean => isOthersWork(item) && !item.offered

export type Effect = 'recreate' | 'restore' | 'delete'

export const effectOf = (item: PlanItem, selection: Selection): Effect =>
  targetOf(item, selection).kind === 'absent' ? 'delete' : item.now.kind === 'absent' ? 'recreate' : 'restore'

/** What is written, or else what is deleted. */
export const subjectOf = (item: PlanItem, selection: Selection): PathState =>
  effectOf(item, selection) === 'delete' ? item.now : targetOf(item, selection)

export type Mark = 'entangled' | 'outside' | 'git-ignored' | 'pre-image'

export function marksOf(
  { path, now, target, preImage, entangled, data }: PlanItem,
  { onlySession }: Selection,
): Mark[] {
  const marks: Record<Mark, boolean | undefined> = {
    entangled: onlySession && entangled,
    outside: isOutside(path),
    // The heading of its group says so already.
    'git-ignored': !data && [now, target].some((state) => state.kind === 'file' && state.gitIgnored),
    'pre-image': preImage,
  }
  return (Object.keys(marks) as Mark[]).filter((mark) => marks[mark])
}

/** The items by what a person takes for one thing: a unit, a repository with those of its submodules, or one path. */
export function wholesOf(items: readonly PlanItem[]): Map<string, PlanItem[]> {
  const repositories = new Set(items.flatMap(({ path, repository }) => (repository ? path : [])))
  const wholes = new Map<string, PlanItem[]>()
  for (const item of items) {
    const around = repositories.size > 0 ? ancestorsOf(item.path).findLast((each) => repositories.has(each)) : undefined
    const path = around ?? item.unit ?? item.path
    if (!wholes.get(path)?.push(item)) wholes.set(path, [item])
  }
  return wholes
}

/**
 * Among ignored data only files count, as in the row of a fold. Where it has only folders, they count as any other.
 * Nor does a folder count that comes or goes with the data or repository in it, since it would read as one more file.
 */
export function tallyOf(items: readonly PlanItem[], selection: Selection): Tally {
  const wholes = [...wholesOf(items)].map(([path, members]) => {
    const own = members.find((item) => item.path === path)
    const { repository, data, unit } = own ?? members[0]!
    return {
      path,
      group: repository ? 'repositories' : data ? 'data' : 'sources',
      isDeleted: own !== undefined && effectOf(own, selection) === 'delete',
      isFolder: own !== undefined && unit === undefined && subjectOf(own, selection).kind === 'folder',
    }
  })
  const amountsOf = (some: typeof wholes): Amounts => {
    const deleted = some.filter(({ isDeleted }) => isDeleted).length
    return { restored: some.length - deleted, deleted }
  }
  const inGroup = (name: string): typeof wholes => wholes.filter(({ group }) => group === name)
  const [data, repositories] = [inGroup('data'), inGroup('repositories')]
  const files = data.filter(({ isFolder }) => !isFolder)
  const holders = new Set([...files, ...repositories].flatMap(({ path }) => ancestorsOf(path)))
  const sources = inGroup('sources').filter(({ path, isFolder }) => !(isFolder && holders.has(path)))
  return {
    ...amountsOf([...sources, ...(files.length > 0 ? [] : data)]),
    ...(files.length > 0 && { data: amountsOf(files) }),
    ...(repositories.length > 0 && { repositories: amountsOf(repositories) }),
  }
}

export interface PlanCounts extends Tally {
  readonly unchanged: number
  readonly foldersRemoved: number
}

/** A warning to show, with the ticked paths that it is about where it is an item's. */
export type Warning =
  Exclude<PlanWarning, { kind: ItemWarning }> | { readonly kind: ItemWarning; readonly paths: string[] }

/** What confirming would do. */
export interface Forecast {
  /** Undefined where the plan does not allow the one asked for, which is never swapped for another. */
  readonly reach: Reach | undefined
  readonly withFiles: boolean
  readonly stopsAgents: boolean
  /** It makes a branch, into which a prompt can be sent. */
  readonly branches: boolean
  readonly chosen: ReadonlySet<PlanItem>
  readonly counts: PlanCounts
  readonly warnings: readonly Warning[]
  readonly conflicts: readonly Conflict[]
  readonly hasEffect: boolean
  readonly canConfirm: boolean
}

export function forecastOf(plan: Plan, selection: Selection, asked?: Reach | null): Forecast {
  const reach = plan.reaches.find((each) => each === (asked ?? each))
  const withFiles = plan.snapshot !== null && (asked ?? reach) !== 'conversation'
  const chosen = withFiles ? selectItems(plan.items, selection) : []
  const isEmptied = (item: PlanItem): boolean =>
    item.now.kind === 'folder' && effectOf(item, selection) === 'delete' && !item.data && !item.repository && !item.unit
  const conflicts = withFiles ? unsettledConflicts(plan, selection) : []
  const hasEffect = reach !== undefined && (chosen.length > 0 || plan.needsNoFiles.includes(reach))
  return {
    reach,
    withFiles,
    stopsAgents: withFiles && plan.working,
    branches: plan.kind === 'rewind' && plan.canBranch && reach !== 'files',
    chosen: new Set(chosen),
    counts: {
      ...tallyOf(
        chosen.filter((item) => !isEmptied(item)),
        selection,
      ),
      unchanged: plan.unchanged,
      foldersRemoved: chosen.filter(isEmptied).length,
    },
    warnings: withFiles
      ? [...plan.warnings.filter((each) => each.kind !== 'others-work'), ...warningsOf(chosen, selection)]
      : [],
    conflicts,
    hasEffect,
    canConfirm: hasEffect && conflicts.length === 0 && !(withFiles && needsReplace(plan) && !selection.replace),
  }
}

function warningsOf(chosen: readonly PlanItem[], { onlySession }: Selection): Warning[] {
  const paths = new Map<ItemWarning, string[]>()
  for (const item of chosen) {
    for (const kind of (onlySession ? item.sessionWarnings : item.warnings) ?? [])
      if (!paths.get(kind)?.push(item.path)) paths.set(kind, [item.path])
  }
  return [...paths].map(([kind, paths]) => ({ kind, paths }))
}

/** The fields of `plans/apply` that carry out a forecast. */
export const confirmationOf = ({
  reach,
  withFiles,
  stopsAgents,
}: Forecast): Record<'files' | 'conversation' | 'stopAgents', boolean> => ({
  files: withFiles,
  conversation: reach !== undefined && reach !== 'files',
  stopAgents: stopsAgents,
})
