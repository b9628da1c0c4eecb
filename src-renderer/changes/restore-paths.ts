import type { Change } from '../../src-main/contract/files.ts'
import { isWithin } from '../../src-main/contract/paths.ts'

/** The chosen files and folders, with the other name of each file that was renamed into or out of them. */
export function withBothNames(chosen: readonly string[], changes: readonly Change[]): string[] {
  const roots = new Set(chosen)
  const others = changes.flatMap(({ path, renamedFrom }) => {
    if (renamedFrom === undefined) return []
    const outside = [path, renamedFrom].filter((name) => !isWithin(name, roots))
    return outside.length === 1 ? outside : []
  })
  return [...roots, ...others]
}
