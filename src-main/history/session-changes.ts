import { ancestorsOf } from '../contract/paths.ts'
import type { PlanItem } from '../contract/plan.ts'
import type { Reader } from '../engine/store/database.ts'
import { findScan } from '../engine/store/scans.ts'
import { compare, type View } from '../engine/workspace/compare.ts'
import { sameContent } from '../engine/workspace/states.ts'
import { viewOfSnapshot } from './changes.ts'
import type { StoredSession } from './sessions.ts'
import { conversationOf } from './turns.ts'

/** The paths that changed while the conversation's turns ran, from `firstTurn` on. */
async function pathsChangedBy(reader: Reader, session: StoredSession, firstTurn: number): Promise<Set<string>> {
  const paths = new Set<string>()
  for (const { turn, workspace, before, after, state } of await conversationOf(reader, session)) {
    // With no closing snapshot, a finished turn's changes cannot be told from later ones.
    if (turn < firstTurn || before === null || (after === null && state !== 'running')) continue
    const end = after === null ? await findScan(reader, workspace) : await viewOfSnapshot(reader, workspace, after)
    const start = await viewOfSnapshot(reader, workspace, before)
    for (const [path, difference] of await compare(reader, workspace, start, end as View))
      if (!sameContent(difference.before, difference.after)) paths.add(path)
  }
  return paths
}

/** Marks the items that take back this conversation's work, with the folders that they need. */
export async function markSessionItems(
  reader: Reader,
  session: StoredSession,
  firstTurn: number,
  items: readonly PlanItem[],
): Promise<PlanItem[]> {
  const changed = await pathsChangedBy(reader, session, firstTurn)
  const needed = new Set(
    items.flatMap(({ path, target }) => (changed.has(path) && target.kind !== 'absent' ? ancestorsOf(path) : [])),
  )
  return items.map((item) =>
    changed.has(item.path) || (needed.has(item.path) && item.now.kind !== 'folder')
      ? { ...item, bySession: true }
      : item,
  )
}
