import {
  type Change,
  type ChangeStatus,
  classOf,
  isData,
  isPresent,
  type PathState,
  type UnprotectedPath,
} from '../../contract/files.ts'
import { ancestorsOf, byPath, isOutside, isWithin, nameOf, parentOf } from '../../contract/paths.ts'
import type { Reader } from '../store/database.ts'
import { childrenAt, type States, statesAt, statesBetween, unknownAt } from '../store/versions.ts'
import { isDependencyName } from './rebuildable.ts'
import { isNever, isPartial, resolveState, sameContent, whyUnknown } from './states.ts'

/** A workspace at one scan, with the pre-images that fill in what the scan does not know. */
export interface View {
  readonly seq: number
  /** That of its snapshot, if it has one. */
  readonly time?: number | null
  readonly preImages?: States
}

export interface Difference {
  readonly before: PathState
  readonly after: PathState
}

export function withAncestors(paths: Iterable<string>): Set<string> {
  const all = new Set<string>()
  for (const path of paths) {
    all.add(path)
    if (isOutside(path)) continue
    for (let folder = parentOf(path); folder !== '' && !all.has(folder); folder = parentOf(folder)) all.add(folder)
  }
  return all
}

async function resolveAll(
  reader: Reader,
  workspace: number,
  view: View,
  paths: ReadonlySet<string>,
  known: States,
): Promise<States> {
  const wanted = [...paths].filter((path) => !known.has(path))
  const records =
    wanted.length === 0 ? known : new Map([...known, ...(await statesAt(reader, workspace, view.seq, wanted))])
  const resolve = (path: string): PathState => {
    const state = resolveState(records, path)
    return state.kind === 'unknown' ? (view.preImages?.get(path) ?? state) : state
  }
  return new Map([...paths].map((path) => [path, resolve(path)]))
}

/** What a view says of `paths` and of the folders above them. */
export const lookUp = (reader: Reader, workspace: number, view: View, paths: Iterable<string>): Promise<States> =>
  resolveAll(reader, workspace, view, withAncestors(paths), new Map())

/** Both sides of every path that may differ, of `also`, and of the folders above them. */
export async function compare(
  reader: Reader,
  workspace: number,
  from: View,
  to: View,
  also: Iterable<string> = [],
): Promise<Map<string, Difference>> {
  const [older, newer] = await statesBetween(reader, workspace, from.seq, to.seq)
  const paths = withAncestors([
    ...older.keys(),
    ...newer.keys(),
    ...(from.preImages?.keys() ?? []),
    ...(to.preImages?.keys() ?? []),
    ...also,
  ])
  const [before, after] = await Promise.all([
    resolveAll(reader, workspace, from, paths, older),
    resolveAll(reader, workspace, to, paths, newer),
  ])
  return new Map(
    [...paths].map((path) => [path, { before: before.get(path) as PathState, after: after.get(path) as PathState }]),
  )
}

/** A folder that has shrunk into the budget is listed whole and no longer counts its names, so this counts them at `seq`. */
export async function countAdmitted(
  reader: Reader,
  workspace: number,
  seq: number,
  differences: Map<string, Difference>,
): Promise<void> {
  for (const [path, { before, after }] of differences) {
    if (before.kind !== 'folder' || before.entries === undefined || after.kind !== 'folder' || after.partial) continue
    differences.set(path, {
      before,
      after: { ...after, entries: (await childrenAt(reader, workspace, seq, path)).size },
    })
  }
}

const isExcluded = (state: PathState): boolean => state.kind === 'unknown' && state.reason === 'excluded'

export function statusOf({ before, after }: Difference): ChangeStatus | undefined {
  // A new rule must not hide what becomes of a path that was covered.
  if (isPresent(before) && isExcluded(after)) return 'unprotected'
  if (sameContent(before, after) || isNever(before) || isNever(after)) return undefined
  if (before.kind === 'unknown' || after.kind === 'unknown') {
    // A path that merely came into view, or left it, is not known to have changed.
    const isUnseen = (state: PathState): boolean =>
      state.kind === 'unknown' &&
      (['not-scanned', 'outside'].includes(state.reason) || (isData(state) && state.size === undefined))
    const isSameSize = before.kind !== after.kind && 'size' in before && 'size' in after && before.size === after.size
    return isUnseen(before) || isUnseen(after) || isSameSize ? undefined : 'unprotected'
  }
  if (before.kind === 'absent') return isPartial(after) ? 'unprotected' : 'added'
  if (after.kind === 'absent') return isPartial(before) ? 'unprotected' : 'deleted'
  return 'modified'
}

/** Without the ignored data, except at or below `paths`. */
export const withoutData = (
  differences: ReadonlyMap<string, Difference>,
  paths: ReadonlySet<string> = new Set(),
): Map<string, Difference> =>
  new Map([...differences].filter(([path, { before, after }]) => !isData(before, after) || isWithin(path, paths)))

/** The differences as a person reads them. */
export function changesOf(differences: ReadonlyMap<string, Difference>): Change[] {
  const changes: Change[] = []
  for (const [path, difference] of differences) {
    const status = statusOf(difference)
    if (status) changes.push({ path, status, before: difference.before, after: difference.after })
  }
  const folders = new Set(changes.map(({ path }) => parentOf(path)))
  const parents = new Set([...folders].flatMap((folder) => [folder, ...ancestorsOf(folder)]))
  const isImplied = ({ path, status, before, after }: Change): boolean =>
    parents.has(path) &&
    ((status === 'added' && after.kind === 'folder') || (status === 'deleted' && before.kind === 'folder'))
  return pairRenames(changes.filter((change) => !isImplied(change)).sort(byPath))
}

/** A file that went and one that came with the same bytes. Among twins, the one that kept its name wins. */
function pairRenames(changes: readonly Change[]): Change[] {
  const hashOf = (state: PathState): string | undefined =>
    state.kind === 'file' && state.size > 0 ? state.hash : undefined
  const sources = new Map<Change, Change>()
  const taken = new Set<Change>()
  for (const suffixOf of [nameOf, (): string => '']) {
    const gone = new Map<string, Change[]>()
    for (const change of changes.toReversed()) {
      if (change.status !== 'deleted' || !hashOf(change.before) || taken.has(change)) continue
      const key = hashOf(change.before) + suffixOf(change.path)
      if (!gone.get(key)?.push(change)) gone.set(key, [change])
    }
    for (const change of changes) {
      if (change.status !== 'added' || !hashOf(change.after) || sources.has(change)) continue
      const source = gone.get(hashOf(change.after) + suffixOf(change.path))?.pop()
      if (source) taken.add(source)
      if (source) sources.set(change, source)
    }
  }
  return changes.flatMap((change) => {
    const source = sources.get(change)
    if (source) return [{ ...change, status: 'renamed' as const, renamedFrom: source.path, before: source.before }]
    return taken.has(change) ? [] : [change]
  })
}

export const unprotectedAt = async (reader: Reader, workspace: number, seq: number): Promise<UnprotectedPath[]> =>
  unprotectedIn(await unknownAt(reader, workspace, seq))

/** `states` are a scan's unknown paths, here and below. */
export function unprotectedIn(states: States): UnprotectedPath[] {
  return [...states]
    .flatMap(([path, state]) => {
      const reason = whyUnknown(state)
      const isRepeat =
        ['not-scanned', 'over-budget', 'pending', 'dropped'].includes(reason ?? '') && states.has(parentOf(path))
      return reason && !isNever(state) && !isRepeat ? [{ path, reason }] : []
    })
    .sort(byPath)
}

export const excludedAt = async (reader: Reader, workspace: number, seq: number): Promise<string[]> =>
  excludedIn(await unknownAt(reader, workspace, seq))

export const excludedIn = (states: States): string[] =>
  [...states].flatMap(([path, state]) => (isExcluded(state) ? [path] : [])).sort()

/** Those of the unprotected paths that a tool can make again. The scans of a release have no classes. */
export const rebuildableIn = (states: States): string[] =>
  unprotectedIn(states).flatMap(({ path, reason }) =>
    reason === 'not-scanned' && (classOf(states.get(path)!) === 'rebuildable' || isDependencyName(path)) ? path : [],
  )
