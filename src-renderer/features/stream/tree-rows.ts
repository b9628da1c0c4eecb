import type { Change } from '../../../src-main/contract/files.ts'

export interface TreeRow {
  /** A file's path, or a folder's with the first file in it, since ignored data may list a folder again. */
  readonly key: string
  /** With the folders above it that hold nothing else. */
  readonly name: string
  readonly depth: number
  readonly change?: Change
  /** For a folder: the paths of its files. */
  readonly paths?: readonly string[]
}

/** The files of a folder are next to each other in `changes`, and keep their order. */
export function treeRows(changes: readonly Change[], closed: ReadonlySet<string>, from = 0, depth = 0): TreeRow[] {
  const rows: TreeRow[] = []
  for (let at = 0; at < changes.length;) {
    const change = changes[at]!
    const { path } = change
    let slash = path.indexOf('/', from + 1)
    if (slash < 0) {
      rows.push({ key: path, name: path.slice(from), depth, change })
      at++
      continue
    }
    const start = at
    const folder = path.slice(0, slash + 1)
    while (changes[at]?.path.startsWith(folder)) at++
    const inside = changes.slice(start, at)
    const holdsAll = (end: number): boolean =>
      end > 0 && inside.every((each) => each.path.startsWith(path.slice(0, end + 1)))
    while (holdsAll(path.indexOf('/', slash + 1))) slash = path.indexOf('/', slash + 1)
    const key = `${path.slice(0, slash)}\0${path}`
    rows.push({ key, name: path.slice(from, slash), depth, paths: inside.map((each) => each.path) })
    if (!closed.has(key)) for (const row of treeRows(inside, closed, slash + 1, depth + 1)) rows.push(row)
  }
  return rows
}
