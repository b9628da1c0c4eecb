import { isAbsolute, relative, sep } from 'node:path'
import type { HostContext, LiveSession } from './types.ts'

/** A session's project and, if it has changed to a directory outside that, the directory. */
export function foldersOf(ctx: HostContext, session: LiveSession): string[] {
  const { cwd } = session.header
  if (cwd === undefined) return []
  try {
    const current = ctx.get('workingDirectory')?.get?.(session) ?? cwd
    const way = relative(cwd, current)
    return way.split(sep)[0] === '..' || isAbsolute(way) ? [cwd, current] : [cwd]
  } catch {
    // The project must get its snapshot, whatever this host makes of the question.
    return [cwd]
  }
}
