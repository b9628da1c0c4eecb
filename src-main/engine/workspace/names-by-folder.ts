import { nameOf, parentOf } from '../../contract/paths.ts'

export type NamesByFolder = ReadonlyMap<string, ReadonlySet<string>>

/** For each folder, the names in it that are, or lead to, one of `paths`. */
export function namesByFolder(paths: Iterable<string>): NamesByFolder {
  const folders = new Map<string, Set<string>>()
  for (const whole of paths) {
    for (let path = whole; path !== ''; path = parentOf(path)) {
      const names = folders.get(parentOf(path))
      if (names) {
        names.add(nameOf(path))
        break
      }
      folders.set(parentOf(path), new Set([nameOf(path)]))
    }
  }
  return folders
}
