// The versions that a file has been through, under whatever name.
import type { Change, FileState } from '../../contract/files.ts'
import { nameOf } from '../../contract/paths.ts'
import type { Engine } from '../../engine/engine.ts'
import { versionsOf } from '../../engine/store/versions.ts'
import { changesOf, compare, lookUp } from '../../engine/workspace/compare.ts'
import { viewOfSnapshot } from '../changes.ts'
import { firstFrom } from './points.ts'

/** A snapshot, or with a null id the files as they are. */
export interface Point {
  readonly id: string | null
  readonly seq: number
  readonly time: number | null
}

export interface Ancestor {
  readonly path: string
  readonly file: FileState
  /** The first that holds it. */
  readonly point: Point
  /** The point before, unless the file was not covered there. */
  readonly previous: Point | undefined
  /** The path held no file just before, so the next ancestor is an earlier file of the same name. */
  readonly isNew: boolean
}

/** How many of the files deleted at the same time are tried as the former name of a new one. */
const RENAME_CANDIDATES = 20

/** The deleted file that shares most lines with `file`, if that is at least half of the longer one. */
async function editedFrom(
  { differ }: Engine,
  changes: readonly Change[],
  path: string,
  file: FileState,
): Promise<string | undefined> {
  const candidates = changes
    .flatMap(({ path: name, status, before }) => {
      if (status !== 'deleted' || before.kind !== 'file') return []
      return { name, before, distance: nameOf(name) === nameOf(path) ? -1 : Math.abs(before.size - file.size) }
    })
    .sort((a, b) => a.distance - b.distance)
  let best: { name?: string; share: number } = { share: 0 }
  for (const { name, before } of candidates.slice(0, RENAME_CANDIDATES)) {
    const kept = await differ.keptLines(before, file)
    if (typeof kept === 'string') continue
    if (kept.share >= 0.5 && kept.share > best.share) best = { name, share: kept.share }
  }
  return best.name
}

/** What a file tool found at a path that no scan had covered, with the snapshot that it joined. */
async function preImageOf(
  { db }: Engine,
  workspace: number,
  points: readonly Point[],
  path: string,
): Promise<Ancestor | 'absent' | undefined> {
  const joined = await db.all<{ snapshot: string }>(
    'SELECT snapshot FROM pre_images WHERE workspace = ? AND path = ? AND snapshot NOT NULL',
    [workspace, path],
  )
  const point = points.findLast(({ id }) => joined.some(({ snapshot }) => snapshot === id))
  if (!point?.id) return undefined
  const state = (await viewOfSnapshot(db, workspace, point.id)).preImages?.get(path)
  if (state?.kind === 'file') return { path, file: state, point, previous: undefined, isNew: false }
  return state && state.kind !== 'unknown' ? 'absent' : undefined
}

/** Newest first, from the last of `points`, which are in the order of their scans. */
export async function lineageOf(
  engine: Engine,
  workspace: number,
  points: readonly Point[],
  lastPath: string,
): Promise<Ancestor[]> {
  const { db } = engine
  const found: Ancestor[] = []
  const newestFirst = async (name: string): ReturnType<typeof versionsOf> =>
    (await versionsOf(db, workspace, name)).sort((a, b) => b.since - a.since)
  let path = lastPath
  let versions = await newestFirst(path)
  let end = points.length
  const last = points[end - 1]!
  if ((await lookUp(db, workspace, last, [path])).get(path)?.kind === 'unknown') {
    const saved = await preImageOf(engine, workspace, points, path)
    return typeof saved === 'object' ? [saved] : []
  }
  for (let version = versions.shift(); version; version = versions.shift()) {
    const index = firstFrom(points, version.since)
    const [previous, point, file] = [points[index - 1], points[index], version.state]
    if (!point || index >= end || point.seq >= (version.until ?? Infinity) || file.kind !== 'file') continue
    end = index
    const ancestor = { path, file, point, previous, isNew: false }
    const before =
      previous &&
      (versions.find(({ since, until }) => since <= previous.seq && previous.seq < (until ?? Infinity))?.state ??
        (await lookUp(db, workspace, previous, [path])).get(path))
    if (!previous || before?.kind === 'file') {
      found.push(ancestor)
    } else if (before?.kind === 'unknown') {
      const saved = await preImageOf(engine, workspace, points.slice(0, index), path)
      found.push(saved ? { ...ancestor, isNew: saved === 'absent' } : { ...ancestor, previous: undefined })
      if (typeof saved === 'object') found.push(saved)
    } else {
      const changes = changesOf(await compare(db, workspace, previous, point))
      const former =
        changes.find((change) => change.path === path)?.renamedFrom ?? (await editedFrom(engine, changes, path, file))
      found.push({ ...ancestor, isNew: former === undefined })
      if (former !== undefined) [path, versions] = [former, await newestFirst(former)]
    }
  }
  return found
}
