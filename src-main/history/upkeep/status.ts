import type { Workspace } from '../../contract/history.ts'
import type { Quota, StorageStatus, WorkspaceUsage } from '../../contract/storage.ts'
import type { Engine } from '../../engine/engine.ts'
import { forgottenPaths } from '../../engine/store/forgotten.ts'
import { findScan } from '../../engine/store/scans.ts'
import { countSnapshots } from '../../engine/store/snapshots.ts'
import { bytesOnDisk } from '../../engine/store/usage.ts'
import { unprotectedAt } from '../../engine/workspace/compare.ts'

const NEAR_QUOTA = 0.8

export async function readQuota({ store, settings }: Engine): Promise<Quota> {
  const [bytes, limit] = [await bytesOnDisk(store), settings('').maxStoreBytes]
  const state = bytes > limit ? 'over' : bytes > NEAR_QUOTA * limit ? 'near' : 'fine'
  return { bytesOnDisk: bytes, limit, state, damaged: store.content.damaged.size }
}

export async function readStorage(engine: Engine): Promise<StorageStatus> {
  const { db, store } = engine
  const [totals] = await db.all<Record<'snapshots' | 'versions' | 'objects' | 'contentBytes' | 'storedBytes', number>>(
    `SELECT (SELECT count(*) FROM snapshots WHERE kind <> 'step') AS snapshots, (SELECT count(*) FROM versions) AS versions,
       count(*) AS objects, total(size) AS storedBytes, (SELECT total(size) FROM versions WHERE kind = 'file') AS contentBytes
     FROM objects`,
  )
  const { contentBytes, storedBytes, ...records } = totals as NonNullable<typeof totals>
  return {
    ...(await readQuota(engine)),
    folder: store.folder,
    records: { ...records, packs: (await store.packs.list()).length },
    contentBytes,
    sharedBytes: Math.max(contentBytes - storedBytes, 0),
    workspaces: await Promise.all((await engine.workspaces.list()).map((workspace) => usageOf(engine, workspace))),
  }
}

async function usageOf({ db }: Engine, workspace: Workspace): Promise<WorkspaceUsage> {
  const id = Number(workspace.id)
  const scan = await findScan(db, id)
  return {
    workspace,
    snapshots: await countSnapshots(db, id),
    sessions: await db.all(
      `SELECT id, title, (SELECT count(snapshot_before) + count(snapshot_after) FROM turns WHERE session = id) AS snapshots
       FROM sessions WHERE workspace = ? ORDER BY created_at DESC`,
      [id],
    ),
    unprotected: scan ? await unprotectedAt(db, id, scan.seq) : [],
    forgotten: await forgottenPaths(db, id),
  }
}
