import type { Transaction } from '../../engine/store/database.ts'
import { dropOldTraces, traceSnapshots } from '../authors/claims.ts'
import { GIVEN, given, runWithGiven } from '../records/given-ids.ts'
import { removeSteps, stepSnapshotsWith } from './step-removal.ts'

/** Takes with them their steps and the closing snapshots that only bounded their diffs, and leaves their turns as gaps. */
export async function removeSnapshots(transaction: Transaction, ids: readonly string[]): Promise<void> {
  const closing = await transaction.all<{ id: string }>(
    `SELECT id FROM snapshots WHERE kind IN ('turn-end', 'restored') AND NOT pinned AND id IN (
       SELECT snapshot_after FROM turns WHERE snapshot_before IN ${GIVEN}
       UNION ALL SELECT snapshot_after FROM restores WHERE rescue IN ${GIVEN})`,
    given(ids),
  )
  const points = [...ids, ...closing.map(({ id }) => id)]
  const all = [...points, ...(await stepSnapshotsWith(transaction, points))]
  await traceSnapshots(transaction, all)
  await removeSteps(transaction, all)

  await runWithGiven(transaction, all, [
    `UPDATE turns SET snapshot_before = NULL, gap = 'deleted', gap_detail = NULL WHERE snapshot_before IN ${GIVEN}`,
    `UPDATE turns SET snapshot_after = NULL WHERE snapshot_after IN ${GIVEN}`,
    // A rewind stays on record for its branch.
    `DELETE FROM restores WHERE rescue IN ${GIVEN} AND to_session IS NULL`,
    `UPDATE restores SET rescue = NULL, changed = 0, items = '[]' WHERE rescue IN ${GIVEN}`,
    `UPDATE restores SET snapshot_after = NULL WHERE snapshot_after IN ${GIVEN}`,
    // Earlier turns may still be offered them.
    `UPDATE pre_images SET snapshot = NULL WHERE snapshot IN ${GIVEN}`,
    `DELETE FROM snapshots WHERE id IN ${GIVEN}`,
  ])
  await dropOldTraces(transaction)
}
