// Who made the difference in each path between two scans.
import type { PathState } from '../../contract/files.ts'
import { parentOf } from '../../contract/paths.ts'
import type { Author } from '../../contract/steps.ts'
import type { Reader } from '../../engine/store/database.ts'
import { preImagesBetween } from '../../engine/store/pre-images.ts'
import { type Version, versionsBetween } from '../../engine/store/versions.ts'
import { withAncestors } from '../../engine/workspace/compare.ts'
import { resolveState, sameContent } from '../../engine/workspace/states.ts'
import { countWhile } from '../scan-order.ts'
import { authorOfPath, type Stretch, stretchesBetween } from './stretches.ts'

const UNSEEN: Author = { kind: 'uncertain', doubt: 'unrecorded', turns: [] }

/** The authors of a state, newest first. */
interface Trail {
  readonly author: Author
  readonly earlier: Trail | null
}

/** A file that is too large still shows its changes, by its size and time. */
const isUnseen = (state: PathState): boolean => state.kind === 'unknown' && state.size === undefined

const keyOf = (state: PathState): string =>
  state.kind === 'file' ? `${state.hash} ${state.mode}` : JSON.stringify(state.kind === 'folder' ? state.mode : state)

export const distinctAuthors = (authors: readonly Author[]): Author[] =>
  authors.length < 2 ? [...authors] : [...new Map(authors.map((author) => [JSON.stringify(author), author])).values()]

/**
 * Gives a path's authors, the earliest first. Work that was wholly taken back again is left out, and what a restore
 * brought back is still the work of those who wrote it. Only `paths` may be asked for.
 */
export async function authorsBetween(
  reader: Reader,
  workspace: number,
  scans: readonly [number, number],
  paths: readonly string[],
): Promise<(path: string) => Author[]> {
  if (paths.length === 0) return () => []
  const [low, high] = [Math.min(...scans), Math.max(...scans)]
  const [stretches, versions, preImages] = await Promise.all([
    stretchesBetween(reader, workspace, low, high),
    versionsBetween(reader, workspace, low, high, withAncestors(paths)),
    preImagesBetween(reader, workspace, low, high),
  ])

  function stateAt(path: string, seq: number): PathState {
    for (let each = path; each !== ''; each = parentOf(each)) {
      const known = versions.get(each) ?? []
      const version: Version | undefined = known[countWhile(known, ({ since }) => since <= seq) - 1]
      if (!version || (version.until ?? Infinity) <= seq) continue
      return each === path ? version.state : resolveState(new Map([[each, version.state]]), path)
    }
    return resolveState(new Map(), path)
  }

  function stretchesChanging(path: string): Set<Stretch> {
    const changing = new Set<Stretch>()
    for (const { since, until } of versions.get(path) ?? [])
      for (const seq of [since, until ?? Infinity])
        if (low < seq && seq <= high) changing.add(stretches[countWhile(stretches, ({ to }) => to < seq)] as Stretch)
    return changing
  }

  return (path) => {
    const first = keyOf(stateAt(path, low))
    const trails = new Map<string, Trail | null>([[first, null]])
    let trail: Trail | null = null
    for (const stretch of stretchesChanging(path)) {
      const { from, to } = stretch
      const author = authorOfPath(stretch, path)
      const [seen, after] = [stateAt(path, from), stateAt(path, to)]
      const saved = preImages.get(path)?.find(({ seq }) => from < seq && seq <= to)?.state
      const before = isUnseen(seen) && saved ? saved : seen
      if (isUnseen(after) || sameContent(before, after)) continue
      const key = keyOf(after)
      const known = key === first || author.kind === 'restore' ? trails.get(key) : undefined
      // What changed out of view may have changed at any time.
      trail = known === undefined ? { author: isUnseen(before) ? UNSEEN : author, earlier: trail } : known
      trails.set(key, trail)
    }
    const authors: Author[] = []
    for (let at = trail; at; at = at.earlier) authors.push(at.author)
    return authors.length === 0 ? [UNSEEN] : distinctAuthors(authors.reverse())
  }
}
