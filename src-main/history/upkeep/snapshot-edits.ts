import { Refused } from '../../contract/refusal.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import { announce, type Engine } from '../../engine/engine.ts'
import type { Transaction } from '../../engine/store/database.ts'
import { getSnapshot, type StoredSnapshot } from '../../engine/store/snapshots.ts'
import { removeSnapshots } from './snapshot-removal.ts'
import { pointsHolding } from './step-removal.ts'

async function getPoint(transaction: Transaction, workspace: number, id: string): Promise<StoredSnapshot> {
  const snapshot = await getSnapshot(transaction, workspace, id)
  if (snapshot.kind !== 'step') return snapshot
  throw new Refused('bad-request', "That snapshot is a step's, and goes with its turn's; name that one.")
}

export async function updateSnapshot(
  engine: Engine,
  { workspace, snapshot, label, pinned }: Parsed<'snapshots/update'>,
): Promise<null> {
  const { id } = await engine.workspaces.get(workspace)
  await engine.db.write(async (transaction) => {
    const known = await getPoint(transaction, id, snapshot)
    await transaction.run(
      'UPDATE snapshots SET label = ?1, pinned = ?2, hidden_at = iif(?2, NULL, hidden_at) WHERE id = ?3',
      [label ?? known.label, Number(pinned ?? known.pinned), snapshot],
    )
  })
  announce(engine, id)
  return null
}

async function refuseIfPinned(transaction: Transaction, workspace: number, snapshot: string): Promise<void> {
  if ((await getPoint(transaction, workspace, snapshot)).pinned)
    throw new Refused('snapshot-in-use', 'That snapshot is pinned, so unpin it first.')
}

export async function hideSnapshot(engine: Engine, { workspace, snapshot }: Parsed<'snapshots/hide'>): Promise<null> {
  const { id } = await engine.workspaces.get(workspace)
  await engine.db.write(async (transaction) => {
    await refuseIfPinned(transaction, id, snapshot)
    await transaction.run('UPDATE snapshots SET hidden_at = coalesce(hidden_at, ?) WHERE id = ?', [
      Date.now(),
      snapshot,
    ])
  })
  announce(engine, id)
  return null
}

export async function deleteSnapshot(
  engine: Engine,
  { workspace, snapshot }: Parsed<'snapshots/delete'>,
): Promise<null> {
  const tracker = await engine.workspaces.get(workspace)
  await tracker.exclusive(() =>
    engine.db.write(async (transaction) => {
      await refuseIfPinned(transaction, tracker.id, snapshot)
      const unfinished = await transaction.all<Record<'target' | 'rescue', string | null>>(
        "SELECT target, rescue FROM restores WHERE phase <> 'done'",
      )
      const needed = unfinished.flatMap(({ target, rescue }) => [target, rescue])
      if ([...needed, ...(await pointsHolding(transaction, needed))].includes(snapshot)) {
        throw new Refused(
          'snapshot-in-use',
          'An unfinished restore needs that snapshot, so finish it or roll it back first.',
        )
      }
      await removeSnapshots(transaction, [snapshot])
    }),
  )
  announce(engine, tracker.id)
  return null
}
