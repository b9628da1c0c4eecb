import type { Change, FileState, PathState } from '../../contract/files.ts'
import { isOutside, nameOf } from '../../contract/paths.ts'
import type { Engine } from '../engine.ts'

/** With half of it the same, a file is taken for the one that went. */
const MIN_LIKENESS = 0.5
const MAX_COMPARED_BYTES = 1024 * 1024
/** Every pair costs a comparison. Past these, only files with the same bytes count as renamed. */
const MAX_NAMESAKE_PAIRS = 2000
const MAX_OTHER_PAIRS = 400

interface Candidate {
  readonly path: string
  readonly file: FileState
}

const candidate = (path: string, file: PathState): Candidate[] =>
  file.kind === 'file' && file.size > 0 && file.size <= MAX_COMPARED_BYTES && !isOutside(path) ? [{ path, file }] : []

/** The new path of each file that `changes` moved, edited or not, by its old path. Only `matters` paths are looked for. */
export async function findRenames(
  { differ }: Engine,
  changes: readonly Change[],
  matters: (path: string) => boolean,
): Promise<Map<string, string>> {
  const renames = new Map<string, string>()
  for (const { path, renamedFrom } of changes)
    if (renamedFrom !== undefined && matters(renamedFrom) && !isOutside(path) && !isOutside(renamedFrom))
      renames.set(renamedFrom, path)

  let gone = changes.flatMap(({ path, status, before }) =>
    status === 'deleted' && matters(path) ? candidate(path, before) : [],
  )
  let came = changes.flatMap(({ path, status, after }) => (status === 'added' ? candidate(path, after) : []))
  for (const [keyOf, limit] of [
    [nameOf, MAX_NAMESAKE_PAIRS],
    [(): string => '', MAX_OTHER_PAIRS],
  ] as const) {
    const groups = new Map<string, Candidate[]>()
    for (const each of came) if (!groups.get(keyOf(each.path))?.push(each)) groups.set(keyOf(each.path), [each])
    const rivalsOf = ({ path }: Candidate): Candidate[] => groups.get(keyOf(path)) ?? []
    if (gone.reduce((pairs, each) => pairs + rivalsOf(each).length, 0) > limit) continue
    const scored: { from: string; to: string; score: number }[] = []
    for (const from of gone) {
      for (const to of rivalsOf(from)) {
        const sizes = [from.file.size, to.file.size]
        if (Math.min(...sizes) < MIN_LIKENESS * Math.max(...sizes)) continue
        const score = await differ.likeness(from.file.hash, to.file.hash)
        if (score >= MIN_LIKENESS) scored.push({ from: from.path, to: to.path, score })
      }
    }
    const taken = new Set<string>()
    for (const { from, to } of scored.sort((a, b) => b.score - a.score)) {
      if (renames.has(from) || taken.has(to)) continue
      renames.set(from, to)
      taken.add(to)
    }
    gone = gone.filter(({ path }) => !renames.has(path))
    came = came.filter(({ path }) => !taken.has(path))
  }
  return renames
}
