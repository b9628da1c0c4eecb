import type { OrphanPreview } from '../../contract/storage.ts'
import type { Engine } from '../../engine/engine.ts'
import { storedSessions } from '../../history/records/sessions.ts'
import type { Cleanup } from '../../history/upkeep/cleanup.ts'
import { type DshGateway, instancesOf } from './gateway.ts'

const LIST_TIMEOUT_MS = 30_000

/** A session counts as gone only when every attached DSH of its home answers, and none has it. */
export async function previewOrphans(engine: Engine, dsh: DshGateway, cleanup: Cleanup): Promise<OrphanPreview> {
  const workspaces = (await engine.workspaces.list()).filter(({ sample }) => !sample)
  // Read first, so that a session begun while DSH answers is not in question.
  const known = (await Promise.all(workspaces.map(({ id }) => storedSessions(engine.db, Number(id))))).flat()
  const unreachable: string[] = []
  const gone = new Set<string>()
  for (const home of new Set(known.map(({ dshHome }) => dshHome))) {
    const asked = instancesOf(dsh, home).map(({ id }) => dsh.send(id, 'sessions', {}, LIST_TIMEOUT_MS))
    const answers = await Promise.all(asked).catch(() => [])
    if (answers.length === 0) unreachable.push(home)
    const living = new Set(answers.flatMap(({ sessions }) => sessions))
    for (const { id, dshHome } of known) if (answers.length > 0 && dshHome === home && !living.has(id)) gone.add(id)
  }
  const sessions = known
    .filter(({ id }) => gone.has(id))
    .map(({ id, title, workspace }) => ({ id, title, workspace: String(workspace) }))
  return { ...(await cleanup.preview(gone)), sessions, unreachable }
}
