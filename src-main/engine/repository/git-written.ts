// Tells the files that git wrote from those that someone edited meanwhile. In doubt, a file counts as edited.
import { createHash } from 'node:crypto'
import type { PathState } from '../../contract/files.ts'
import { childOf, namesByFolder, type NamesByFolder } from '../../contract/paths.ts'
import { nameToBytes } from '../disk/names.ts'
import type { ContentReader } from '../store/content.ts'
import type { Difference } from '../workspace/compare.ts'
import type { GitObjects, TreeItem } from './objects.ts'
import type { Hop } from './reflog.ts'

type Sides = readonly [before: TreeItem | undefined, after: TreeItem | undefined]

const [FOLDER_MODE, EXECUTABLE_MODE] = ['40000', '100755']
const NO_COMMIT = /^0+$/

/** The files among `wanted` in which two commits differ. */
async function differing(objects: GitObjects, commits: string[], wanted: NamesByFolder): Promise<Map<string, Sides>> {
  const found = new Map<string, Sides>()
  async function descend(folder: string, trees: (string | undefined)[]): Promise<void> {
    const names = wanted.get(folder)
    if (!names || trees[0] === trees[1]) return
    const listings = await Promise.all(trees.map(async (id) => (id === undefined ? undefined : objects.tree(id))))
    for (const name of names) {
      const items = listings.map((listing) => listing?.get(name))
      const [before, after] = items.map((item) => (item?.mode === FOLDER_MODE ? undefined : item))
      if (before?.id !== after?.id || before?.mode !== after?.mode) found.set(childOf(folder, name), [before, after])
      await descend(
        childOf(folder, name),
        items.map((item) => (item?.mode === FOLDER_MODE ? item.id : undefined)),
      )
    }
  }
  await descend(
    '',
    await Promise.all(commits.map(async (id) => (NO_COMMIT.test(id) ? undefined : (await objects.commit(id)).tree))),
  )
  return found
}

/** The ids that git may have for what is at a path: it can check a file out with CRLF. Undefined stands for no file. */
async function idsOf(content: ContentReader, state: PathState, algorithm: string): Promise<(string | undefined)[]> {
  const idOf = (bytes: Buffer): string =>
    createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex')
  if (state.kind === 'unknown') return []
  if (state.kind === 'link') return [idOf(nameToBytes(state.target))]
  if (state.kind !== 'file') return [undefined]
  const bytes = await content.read(state.hash)
  if (!bytes.includes('\r\n')) return [idOf(bytes)]
  return [idOf(bytes), idOf(Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'))]
}

/** The paths that `hops` alone lead from their state before to their state after. Paths are the repository's own. */
export async function writtenByGit(
  objects: GitObjects,
  content: ContentReader,
  hops: readonly Hop[],
  differences: ReadonlyMap<string, Difference>,
): Promise<Set<string>> {
  const wanted = namesByFolder([...differences.keys()])
  const trails = new Map<string, { sides: Sides; isGits: boolean }[]>()
  for (const { old, tip, writer } of hops) {
    const merged = writer === 'both' ? (await objects.commit(tip)).parents[1] : undefined
    const unlikeMerged = merged === undefined ? undefined : await differing(objects, [merged, tip], wanted)
    for (const [path, sides] of await differing(objects, [old, tip], wanted)) {
      const turn = { sides, isGits: writer === 'git' || unlikeMerged?.has(path) === false }
      if (!trails.get(path)?.push(turn)) trails.set(path, [turn])
    }
  }

  const algorithm = hops[0]?.tip.length === 64 ? 'sha256' : 'sha1'
  async function isExplained(path: string, { before, after }: Difference): Promise<boolean> {
    const trail = trails.get(path) ?? []
    if (!trail.some(({ isGits }) => isGits)) return false
    let held = await idsOf(content, before, algorithm)
    for (const { sides, isGits } of trail) {
      // A commit of what was there already changes nothing. Any other shows that someone edited the file.
      if (!held.includes(sides[1]?.id) && !(isGits && held.includes(sides[0]?.id))) return false
      held = [sides[1]?.id]
    }
    const hasNewMode = before.kind === 'file' && after.kind === 'file' && ((before.mode ^ after.mode) & 0o100) !== 0
    if (hasNewMode && (trail.at(-1)!.sides[1]?.mode === EXECUTABLE_MODE) !== ((after.mode & 0o100) !== 0)) return false
    return (await idsOf(content, after, algorithm)).includes(held[0])
  }
  const written = new Set<string>()
  for (const [path, difference] of differences) if (await isExplained(path, difference)) written.add(path)
  return written
}
