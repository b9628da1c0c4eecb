import { LRUCache } from 'lru-cache'
import { type Change, type ChangeTotals, isData } from '../../contract/files.ts'
import { NOW } from '../../contract/history.ts'
import { isWithin, logsOf } from '../../contract/paths.ts'
import type { LeftOut } from '../../contract/routes/history.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import type { Span } from '../../contract/steps.ts'
import { withEditedRenames } from '../../engine/diff/renames.ts'
import type { Engine } from '../../engine/engine.ts'
import type { Reader } from '../../engine/store/database.ts'
import { laterPreImages, ownPreImages } from '../../engine/store/pre-images.ts'
import { getSnapshot } from '../../engine/store/snapshots.ts'
import { changesOf, compare, type Difference, lookUp, type View, withoutData } from '../../engine/workspace/compare.ts'
import { sameContent, whyUnknown } from '../../engine/workspace/states.ts'
import type { Tracker } from '../../engine/workspace/tracker.ts'
import { authorsBetween, distinctAuthors } from '../authors/path-authors.ts'
import { stretchesBetween } from '../authors/stretches.ts'
import { turnSpanning } from '../records/steps.ts'
import { type Run, runsOf } from './credit.ts'
import { foldLogs } from './fold-logs.ts'
import { gitMovesSince, madeByGit, movesBetween, type SeenMove } from './git-moves.ts'
import { withFolded } from './folded.ts'

export async function viewOfSnapshot(reader: Reader, workspace: number, id: string): Promise<View> {
  const snapshot = await getSnapshot(reader, workspace, id)
  // Pre-images join the turn's snapshot, not a step's.
  return {
    seq: snapshot.seq,
    time: snapshot.time,
    preImages: await (snapshot.kind === 'step' ? laterPreImages : ownPreImages)(reader, snapshot),
  }
}

/**
 * Edits of a path with nobody else's in between are one. The first map has each path's first edit, the next its second,
 * and so on.
 */
function joinDifferences(parts: readonly Map<string, Difference>[]): Map<string, Difference>[] {
  const joined: Map<string, Difference>[] = []
  for (const [path, { before, after }] of parts.flatMap((part) => [...part])) {
    const last = joined.findLastIndex((edits) => edits.has(path))
    const earlier = joined[last]?.get(path)
    if (earlier && sameContent(earlier.after, before)) joined[last]!.set(path, { before: earlier.before, after })
    else (joined[last + 1] ??= new Map()).set(path, { before, after })
  }
  return joined
}

export type Comparison = Omit<Parsed<'changes'>, 'workspace'>
type Compared = { readonly changes: Change[] } & LeftOut

const onlyData = (differences: ReadonlyMap<string, Difference>): Map<string, Difference> =>
  new Map([...differences].filter(([, { before, after }]) => isData(before, after)))

/** Compares points of a workspace's history. */
export class Changes {
  readonly #engine: Engine
  readonly #totals = new LRUCache<string, ChangeTotals>({ max: 20_000 })

  constructor(engine: Engine) {
    this.#engine = engine
  }

  /** Looking at `NOW` scans the files, and adds no snapshot. */
  async viewOf(tracker: Tracker, point: string, rest: 'wait' | 'skip' = 'skip'): Promise<View> {
    if (point === NOW) return tracker.exclusive(() => tracker.scan({ mayBeMissing: true, isQuick: true, rest }))
    return viewOfSnapshot(this.#engine.db, tracker.id, point)
  }

  /** The same, but it waits for the file at `path` if that is ignored data which a quick look leaves unread. */
  async viewHolding(tracker: Tracker, point: string, path: string): Promise<View> {
    const view = await this.viewOf(tracker, point)
    const states = point === NOW ? await lookUp(this.#engine.db, tracker.id, view, [path, ...logsOf(path)]) : []
    const isUnread = [...states].some(([, state]) => whyUnknown(state) === 'pending')
    return isUnread ? this.viewOf(tracker, point, 'wait') : view
  }

  async between(tracker: Tracker, span: Comparison, views?: [View, View]): Promise<Compared> {
    return this.#compare(tracker, ...(views ?? (await this.viewsOf(tracker, span))), span)
  }

  /** `changes` between the two views, each with who made it and whether it starts folded. */
  async withAuthors(tracker: Tracker, [from, to]: [View, View], changes: readonly Change[]): Promise<Change[]> {
    const namesOf = ({ path, renamedFrom, before, after, logs }: Change): string[] =>
      (renamedFrom ? [renamedFrom, path] : logs && sameContent(before, after) ? [] : [path]).concat(logs ?? [])
    const authorsOf = await authorsBetween(this.#engine.db, tracker.id, [from.seq, to.seq], changes.flatMap(namesOf))
    const [moves] = await this.#movesIn(tracker, [[from, to]])
    const byGit = await madeByGit(this.#engine.store, moves!, changes)
    const authored = (change: Change): Change => ({
      authors: distinctAuthors(namesOf(change).flatMap(authorsOf)),
      ...(byGit?.has(change) && { byGit: true }),
      // Last, because adding to a spread copy takes Node 20 ten times as long.
      ...change,
    })
    return changes.map(authored).map(withFolded)
  }

  async totals(tracker: Tracker, spans: readonly Span[]): Promise<ChangeTotals[]> {
    if (spans.length === 0) return []
    const { db } = this.#engine
    const views = await Promise.all(
      spans.map(async ({ from, to }) => [await this.viewOf(tracker, from), await this.viewOf(tracker, to)] as const),
    )
    const seqs = views.flat().map(({ seq }) => seq)
    const stretches = await stretchesBetween(db, tracker.id, Math.min(...seqs), Math.max(...seqs))
    const moves = await this.#movesIn(tracker, views)
    return Promise.all(
      views.map(async ([from, to], index) => {
        const turn = await turnSpanning(db, tracker.id, spans[index]!)
        const runs = turn && runsOf(turn, stretches, from.seq, to.seq)
        const totals = await this.#count(tracker, from, to, runs ?? [[from.seq, to.seq]], moves[index]!)
        return runs ? { ...totals, overlapped: true } : totals
      }),
    )
  }

  /** For when what old snapshots hold has changed. */
  dropTotals(): void {
    this.#totals.clear()
  }

  /** What git did in each span. */
  async #movesIn(tracker: Tracker, spans: readonly (readonly [View, View])[]): Promise<SeenMove[][]> {
    const read = async (): Promise<SeenMove[][]> => {
      const moves = await gitMovesSince(this.#engine.store, tracker.id, Math.min(...spans.map(([from]) => from.seq)))
      return spans.map(([from, to]) => movesBetween(moves, from, to))
    }
    const moves = await read()
    if (moves.flat().every(({ source }) => source)) return moves
    // A snapshot is announced before its capture has copied the repository.
    await tracker.exclusive(async () => {})
    return read()
  }

  /** Adds up the changes in `runs` of scans, which lie between `from` and `to`. */
  async #count(
    tracker: Tracker,
    from: View,
    to: View,
    runs: readonly Run[],
    moves: readonly SeenMove[],
  ): Promise<ChangeTotals> {
    const key = [
      tracker.id,
      from.seq,
      from.preImages?.size,
      to.seq,
      to.preImages?.size,
      runs,
      moves.map(({ source, commit, hops }) => source && [commit, hops.length]),
    ].join()
    const known = this.#totals.get(key)
    if (known) return known
    const parts = await Promise.all(
      runs.map(([start, end]) =>
        compare(this.#engine.db, tracker.id, { ...from, seq: start }, end === to.seq ? to : { ...from, seq: end }),
      ),
    )
    const joined = joinDifferences(parts)
    const paired = joined.map((edits) => withEditedRenames(this.#engine.differ, changesOf(withoutData(edits))))
    const changes = (await Promise.all(paired)).flat()
    const data = joined.flatMap((edits) => changesOf(onlyData(edits)))
    const countPaths = async (some: Change[]): Promise<number> =>
      new Set((await foldLogs(this.#engine.db, tracker.id, [from, to], some)).map(({ path }) => path)).size
    const [files, ignored] = [await countPaths(changes), await countPaths(data)]
    const { differ, store } = this.#engine
    const byGit = await madeByGit(store, moves, changes)
    const edited = await differ.countLines(changes.filter((change) => !byGit?.has(change)))
    const git = byGit && { files: byGit.size, ...(await differ.countLines([...byGit])) }
    const [added, removed] = [edited.added + (git?.added ?? 0), edited.removed + (git?.removed ?? 0)]
    const totals = { files, added, removed, ...(ignored > 0 && { ignored }), ...(git && { git }) }
    // What is pending may yet be filled in, and commits that could not be read may be back.
    const lacksCommits = !byGit && moves.length > 0 && moves.every(({ source }) => source)
    if (
      !lacksCommits &&
      !data.some(({ before, after }) => [before, after].some((state) => whyUnknown(state) === 'pending'))
    )
      this.#totals.set(key, totals)
    return totals
  }

  async viewsOf(tracker: Tracker, { from, to, ignored, paths, isLive }: Comparison): Promise<[View, View]> {
    const rest = (ignored || paths) && !isLive ? 'wait' : 'skip'
    return [await this.viewOf(tracker, from, rest), await this.viewOf(tracker, to, rest)]
  }

  async #compare(tracker: Tracker, from: View, to: View, request: Comparison): Promise<Compared> {
    const { ignored, paths } = request
    const { db } = this.#engine
    const listed = async (some: ReadonlyMap<string, Difference>): Promise<Change[]> =>
      request.foldLogs ? foldLogs(db, tracker.id, [from, to], changesOf(some)) : changesOf(some)
    const differences = await compare(db, tracker.id, from, to)
    const named = new Set(paths?.flatMap((path) => [path, ...logsOf(path)]))
    const exact = await listed(ignored ? differences : withoutData(differences, named))
    const matters = paths && ((path: string): boolean => isWithin(path, named))
    const changes = request.editedRenames ? await withEditedRenames(this.#engine.differ, exact, matters) : exact
    const isNamed = ({ path, renamedFrom = path }: Change): boolean =>
      isWithin(path, named) || isWithin(renamedFrom, named)
    if (paths) return { changes: changes.filter(isNamed) }
    const leftOut = ignored ? 0 : (await listed(onlyData(differences))).length
    return { changes, ...(leftOut > 0 && { ignored: leftOut }) }
  }
}
