import type { SessionSnapshot, SessionSnapshots } from '../../contract/dsh.ts'
import { shownKindOf } from '../../contract/restores.ts'
import type { Engine } from '../../engine/engine.ts'
import { listSnapshots, publicSnapshot } from '../../engine/store/snapshots.ts'
import { conversationOf, nextTurnFinder } from '../records/conversation.ts'
import { listRestores, publicRestore } from '../records/restores.ts'
import { countsPerSession, getSession } from '../records/sessions.ts'

/** What DSH lists for a session, which is nothing that was deleted there. */
export async function listSessionSnapshots(
  { db, workspaces, settings }: Engine,
  id: string,
): Promise<SessionSnapshots> {
  const session = await getSession(db, id)
  const { workspace } = session
  const [conversation, all] = [await conversationOf(db, session), await listSnapshots(db, workspace)]
  const turns = new Map(conversation.map(({ before, turn }) => [before, turn]))
  const writes = new Map(
    (await listRestores(db, workspace)).map((write) => [write.rescue, shownKindOf(publicRestore(write))]),
  )
  const nextTurnOf = nextTurnFinder(conversation, all)
  const shown = all.filter(({ hiddenAt }) => !hiddenAt).reverse()
  return {
    workspace: String(workspace),
    snapshots: shown
      .filter(({ id, kind }) => turns.has(id) || kind === 'manual' || kind === 'baseline')
      .map((snapshot): SessionSnapshot => {
        const turn = turns.get(snapshot.id) ?? null
        const nextTurn = turn === null && nextTurnOf(snapshot)
        return { ...publicSnapshot(snapshot), turn, ...(nextTurn && { nextTurn }) }
      }),
    rescues: shown
      .filter(({ kind }) => kind === 'rescue')
      .map((snapshot) => ({ ...publicSnapshot(snapshot), write: writes.get(snapshot.id) })),
    sessions: await countsPerSession(db, workspace),
    sessionLimit: settings((await workspaces.get(workspace)).root).maxSnapshotsPerSession,
  }
}
