// A step's snapshots are not points of their own: they stay and go with their turn's.
import { type Reader, selectJson, type Transaction } from '../../engine/store/database.ts'
import { GIVEN, given, runWithGiven } from '../records/given-ids.ts'

const USES_GIVEN = `(steps.snapshot_before IN ${GIVEN} OR steps.snapshot_after IN ${GIVEN})`

/** The snapshots of the turns whose steps use one of `ids`. */
export async function pointsHolding(reader: Reader, ids: readonly (string | null)[]): Promise<string[]> {
  if (ids.length === 0) return []
  return selectJson(
    reader,
    'turns.snapshot_before',
    `FROM steps JOIN turns USING (session, turn) WHERE ${USES_GIVEN}`,
    given(ids),
  )
}

/** The snapshots of the turns that have steps. */
export const pointsWithSteps = (reader: Reader, workspace: number): Promise<string[]> =>
  selectJson(
    reader,
    'snapshot_before',
    'FROM turns WHERE workspace = ? AND EXISTS (SELECT 1 FROM steps WHERE session = turns.session AND turn = turns.turn)',
    [workspace],
  )

/** The step snapshots that no step uses once the turns of the snapshots `ids` have lost theirs. */
export const stepSnapshotsWith = (reader: Reader, ids: readonly string[]): Promise<string[]> =>
  selectJson(
    reader,
    'id',
    `FROM snapshots WHERE kind = 'step' AND id NOT IN (
       WITH staying AS (SELECT steps.snapshot_before, steps.snapshot_after FROM steps JOIN turns USING (session, turn)
         WHERE turns.snapshot_before NOT IN ${GIVEN})
       SELECT snapshot_before FROM staying UNION ALL SELECT snapshot_after FROM staying WHERE snapshot_after NOT NULL)`,
    given(ids),
  )

/** Removes the steps that use one of the snapshots `ids`, and has their turns say so. */
export async function removeSteps(transaction: Transaction, ids: readonly string[]): Promise<void> {
  await runWithGiven(transaction, ids, [
    `UPDATE turns SET steps = 'removed' WHERE (steps <> 'none' AND snapshot_before IN ${GIVEN})
       OR (session, turn) IN (SELECT session, turn FROM steps WHERE ${USES_GIVEN})`,
    `DELETE FROM steps WHERE ${USES_GIVEN} OR (session, turn) IN (SELECT session, turn FROM turns WHERE snapshot_before IN ${GIVEN})`,
  ])
}
