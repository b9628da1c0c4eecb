import type { Reader } from '../engine/store/database.ts'
import { listWithSteps, type StoredSnapshot } from '../engine/store/snapshots.ts'
import { countWhile } from './count-while.ts'

/** A step's snapshot may be recorded after one of a later scan. Those of one scan stay in the order they were taken. */
export const snapshotsByScan = async (reader: Reader, workspace: number): Promise<StoredSnapshot[]> =>
  (await listWithSteps(reader, workspace)).sort((a, b) => a.seq - b.seq)

/** The index of the first of `points` that is at the scan `seq` or later. */
export const firstFrom = (points: readonly { readonly seq: number }[], seq: number): number =>
  countWhile(points, (point) => point.seq < seq)
