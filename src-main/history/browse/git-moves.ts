// What git did between scans. It is worked out from reflogs and commits at each read, and never stored.
import { join } from 'node:path'
import type { Change } from '../../contract/files.ts'
import type { GitMove } from '../../contract/git-moves.ts'
import { nameOf, parentOf } from '../../contract/paths.ts'
import { lstat, orNothing, toDisk, workspacePathOf } from '../../engine/disk/disk.ts'
import { findCopy } from '../../engine/repository/copies.ts'
import { filesOfCopy, filesOnDisk, type GitFiles, logOnDisk } from '../../engine/repository/git-files.ts'
import { writtenByGit } from '../../engine/repository/git-written.ts'
import { GitObjects } from '../../engine/repository/objects.ts'
import { linesAdded, type LoggedMove, movesIn } from '../../engine/repository/reflog.ts'
import { parseLog } from '../../engine/repository/refs.ts'
import { entriesBefore } from '../../engine/repository/sightings.ts'
import { isContentDamage } from '../../engine/store/content.ts'
import { headChanges, sightingsSince } from '../../engine/store/scans.ts'
import type { Store } from '../../engine/store/store.ts'
import { repositoriesEver, repositoriesOf, versionsBetween } from '../../engine/store/versions.ts'
import { findWorkspace } from '../../engine/store/workspace-rows.ts'
import type { Difference, View } from '../../engine/workspace/compare.ts'
import { GitRepository } from '../../engine/workspace/git-repository.ts'
import { ABSENT } from '../../engine/workspace/states.ts'
import { countWhile } from '../scan-order.ts'
import { redactPrinted } from '../upkeep/redact.ts'

export type Stored = Pick<Store, 'db' | 'content' | 'forgottenTexts'>

/** The repository whose reflog has a move, and so its commits. */
interface Source {
  readonly name: string
  /** The repository's own name for a path of the workspace. Undefined for one outside it. */
  readonly pathOf: (path: string) => string | undefined
  readonly files: () => Promise<GitFiles | undefined>
}

export interface SeenMove extends LoggedMove {
  /** The first scan that shows it. */
  readonly seq: number
  /** For one that changed nothing, and so made no new scan: the time of the first snapshot after it. */
  readonly time?: number
  readonly source?: Source
}

export const publicMove = ({ hops: _hops, seq: _seq, time: _time, source: _source, ...move }: SeenMove): GitMove => move

type Point = Pick<View, 'seq' | 'time'>

/** Those after `from`, up to and including `to`. */
export function movesBetween(moves: readonly SeenMove[], from: Point, to: Point): SeenMove[] {
  const countUpTo = ({ seq, time }: Point): number =>
    countWhile(moves, (move) => move.seq < seq || (move.seq === seq && (move.time ?? 0) <= (time ?? Infinity)))
  return moves.slice(countUpTo(from), countUpTo(to))
}

/** Those of a repository that has no copy, since it lies outside the workspace: around it, or behind a `.git` file. */
async function movesOnDisk({ db, forgottenTexts }: Stored, workspace: number, since: number): Promise<SeenMove[]> {
  const root = (await findWorkspace(db, 'id', String(workspace)))?.path
  if (root === undefined || orNothing(() => lstat(toDisk(join(root, '.git'))))?.isDirectory()) return []
  const top = GitRepository.topAround(root)
  if (top === undefined) return []
  const { own, common } = new GitRepository(top, root).folders()
  // The log is read last, so that it holds all that the scans saw.
  const sightings = await sightingsSince(db, workspace, since)
  const log = parseLog(await logOnDisk(own))
  const prefix = top === root ? '' : `${workspacePathOf(top, root)}/`
  let files: GitFiles | undefined
  const source: Source = {
    name: common,
    pathOf: (path) => prefix + path,
    files: async () => (files ??= filesOnDisk(common)),
  }
  // Forget does not reach the user's repository.
  const prints = forgottenTexts.flatMap((text) => text.prints)
  return entriesBefore(log, sightings).flatMap((entries, at) => {
    const { seq, time } = sightings[at]!
    const moves = movesIn(entries.map((entry) => ({ ...entry, message: redactPrinted(prints, entry.message) })))
    return moves.map((move) => ({ ...move, seq, source, ...(seq === sightings[at - 1]!.seq && { time, hops: [] }) }))
  })
}

/** At least those after the scan `since`, oldest first. */
export async function gitMovesSince(store: Stored, workspace: number, since: number): Promise<SeenMove[]> {
  const { db, content } = store
  const tops = (await repositoriesEver(db, workspace)).filter((top) => nameOf(top) === '.git')
  const paths = tops.map((top) => `${top}/logs/HEAD`)
  const logs = await versionsBetween(db, repositoriesOf(workspace), since, Number.MAX_SAFE_INTEGER, paths)

  async function loggedIn(path: string): Promise<SeenMove[]> {
    const versions = (logs.get(`${path}/logs/HEAD`) ?? []).flatMap(({ since: seq, state }) =>
      state.kind === 'file' ? { ...state, seq } : [],
    )
    const added = await linesAdded(content.reader(), versions).catch((error: unknown): string[] => {
      if (isContentDamage(error)) return []
      throw error
    })
    const place = path === '.git' ? {} : { folder: parentOf(path) }
    const prefix = path.slice(0, -'.git'.length)
    return versions.flatMap(({ seq }, index) => {
      const source: Source = {
        name: path,
        pathOf: (each) => (each.startsWith(prefix) ? each.slice(prefix.length) : undefined),
        async files() {
          const copy = await findCopy(db, workspace, seq, path)
          return copy && filesOfCopy(db, content.reader(), copy)
        },
      }
      return movesIn(parseLog(added[index] ?? '')).map((move) => ({ ...move, ...place, seq, source }))
    })
  }

  const logged = (await Promise.all(tops.map(loggedIn))).flat()
  const own = logged.filter(({ folder }) => folder === undefined)
  const ownLog = logs.get('.git/logs/HEAD') ?? []
  // A workspace may have had a repository of its own earlier.
  const uncopied = (await movesOnDisk(store, workspace, since)).filter(({ seq }) => seq > (own.at(-1)?.seq ?? 0))
  const explained = new Set(uncopied.flatMap(({ seq, time }) => (time === undefined ? seq : [])))
  // A step's scan reads HEAD but leaves the copy for later, so HEAD says when a logged move happened.
  const dated: SeenMove[] = []
  let next = 0
  for (const [seq, commit] of await headChanges(
    db,
    workspace,
    own.length > 0 ? Math.min(since, ownLog[0]!.since) : since,
  )) {
    if (explained.has(seq)) continue
    while (next < own.length && own[next]!.seq < seq) dated.push(own[next++]!)
    let last = next
    const isOfSameCopy = (): boolean => last < own.length && own[last]!.seq === own[next]!.seq
    while (isOfSameCopy() && own[last]!.commit !== commit) last++
    if (!isOfSameCopy()) dated.push({ kind: 'moved', name: '', commit, seq, hops: [] })
    else while (next <= last) dated.push({ ...own[next++]!, seq })
  }
  const nested = logged.filter(({ folder }) => folder !== undefined)
  return [...dated, ...own.slice(next), ...uncopied, ...nested].sort(
    (a, b) => a.seq - b.seq || (a.time ?? 0) - (b.time ?? 0),
  )
}

/** Those of `changes` that `moves` made with no edit. Undefined where that cannot be told. */
export async function madeByGit(
  { content }: Stored,
  moves: readonly SeenMove[],
  changes: readonly Change[],
): Promise<Set<Change> | undefined> {
  if (moves.length === 0 || moves.some(({ source }) => !source)) return undefined
  const sidesOf = ({ path, renamedFrom, before, after }: Change): [string, Difference][] =>
    renamedFrom === undefined
      ? [[path, { before, after }]]
      : [
          [renamedFrom, { before, after: ABSENT }],
          [path, { before: ABSENT, after }],
        ]
  const written = new Set<string>()
  for (const [name, source] of new Map(moves.map(({ source }) => [source!.name, source!]))) {
    const hops = moves.flatMap((move) => (move.source!.name === name ? move.hops : []))
    if (changes.length === 0 || hops.every(({ old, tip, writer }) => writer === 'someone' || old === tip)) continue
    const files = await source.files()
    if (!files) return undefined
    const inside = changes.flatMap(sidesOf).flatMap(([path, sides]) => {
      const own = source.pathOf(path)
      return own === undefined ? [] : [{ path, own, sides }]
    })
    const differences = new Map(inside.map(({ own, sides }) => [own, sides]))
    // Objects may be missing, and an agent may have wrecked them. The changes are then shown as they are.
    const found = await writtenByGit(new GitObjects(files), content.reader(), hops, differences).catch(() => undefined)
    if (!found) return undefined
    for (const { path, own } of inside) if (found.has(own)) written.add(path)
  }
  return new Set(changes.filter(({ path, renamedFrom = path }) => written.has(path) && written.has(renamedFrom)))
}
