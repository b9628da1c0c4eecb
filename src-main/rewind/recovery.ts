import { dirname, join } from 'node:path'
import { ancestorsOf, isOutside } from '../contract/paths.ts'
import type { Interrupted } from '../contract/storage.ts'
import { absoluteOf, canonical, fs, listNames, toDisk } from '../engine/disk/disk.ts'
import type { Engine } from '../engine/engine.ts'
import { type Preview, previewRestore } from '../engine/restore/preview.ts'
import { getSnapshot } from '../engine/store/snapshots.ts'
import { isTemporaryOf } from '../engine/workspace/exclusions.ts'
import type { Tracker } from '../engine/workspace/tracker.ts'
import { journalOf, type ListedRestore, listRestores, publicRestore } from '../history/restores.ts'

export interface Recovery {
  readonly restore: ListedRestore
  readonly action: 'finish' | 'rollback'
}

/** Newest first. The write that is under way right now is not among them. */
export async function unfinishedIn({ db }: Engine, tracker: Tracker): Promise<ListedRestore[]> {
  const wasWriting = tracker.restoreUnderWay
  const restores = await listRestores(db, tracker.id)
  return restores.filter(({ id, phase }) => phase !== 'done' && id !== wasWriting && id !== tracker.restoreUnderWay)
}

export async function listInterrupted(engine: Engine): Promise<Interrupted[]> {
  const found: Interrupted[] = []
  for (const { workspace } of await engine.db.all<{ workspace: number }>(
    "SELECT DISTINCT workspace FROM restores WHERE phase <> 'done'",
  )) {
    const tracker = await engine.workspaces.get(workspace)
    for (const restore of await unfinishedIn(engine, tracker)) {
      const { items } = await journalOf(engine.db, restore.id)
      found.push({ ...publicRestore(restore), workspacePath: tracker.root, paths: items.length })
    }
  }
  return found.sort((a, b) => b.time - a.time)
}

/** They are partial copies of stored content, and would keep their folders from being removed. */
export async function removeTemporaries(engine: Engine, tracker: Tracker): Promise<void> {
  for (const { id } of await unfinishedIn(engine, tracker)) {
    const { items } = await journalOf(engine.db, id)
    for (const folder of new Set(items.map(({ path }) => dirname(absoluteOf(tracker.root, path))))) {
      try {
        if (canonical(folder) !== folder) continue
        for (const name of listNames(toDisk(folder)))
          if (isTemporaryOf(id, name)) fs.unlinkSync(toDisk(join(folder, name)))
      } catch {
        // The folder is gone or closed, and the plan will say so of its paths.
      }
    }
  }
}

/** Only the journal's own paths move. Their folders are in it too, since a restore may have left one opened. */
export async function previewRecovery(
  { db }: Engine,
  tracker: Tracker,
  { restore, action }: Recovery,
): Promise<Preview> {
  const { items } = await journalOf(db, restore.id)
  const written = [...new Set(items.flatMap(({ path }) => [path, ...(isOutside(path) ? [] : ancestorsOf(path))]))]
  const wanted = new Map(action === 'finish' ? items.map(({ path, target }) => [path, target]) : [])
  const snapshot = await getSnapshot(db, tracker.id, restore.rescue as string)
  return previewRestore(db, tracker, { snapshot, scope: { paths: [] }, written, wanted })
}
