import { existsSync, realpathSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'

/** The real path, as far as the path exists. */
function canonical(path: string): string {
  if (existsSync(path)) return realpathSync.native(path)
  return dirname(path) === path ? path : join(canonical(dirname(path)), basename(path))
}

/** Undefined when `path` is not in `folder`. */
function below(folder: string, path: string): string | undefined {
  const steps = relative(folder, path)
  return steps.split(sep)[0] === '..' || isAbsolute(steps) ? undefined : steps.replaceAll(sep, '/')
}

/** Follows links only until the path is in the workspace: those inside it are files like any other. */
function locate(root: string, path: string): string {
  if (below(root, path) !== undefined || dirname(path) === path) return path
  const located = join(locate(root, dirname(path)), basename(path))
  return below(root, located) === undefined ? canonical(located) : located
}

/**
 * Turns what the user typed into a path as plans write it. It is read from the current folder when that is in the
 * workspace, and from the workspace otherwise. The workspace itself is the empty path.
 */
export function toPlanPath(workspace: string, currentFolder: string, argument: string): string {
  const root = canonical(workspace)
  const current = canonical(currentFolder)
  const path = locate(root, resolve(below(root, current) === undefined ? root : current, argument))
  return below(root, path) ?? path.replaceAll(sep, '/').replace(/^(?!\/)/, '/')
}
