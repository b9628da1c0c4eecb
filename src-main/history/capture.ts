import type { SnapshotKind } from '../contract/history.ts'
import { announce, type Engine } from '../engine/engine.ts'
import type { Transaction } from '../engine/store/database.ts'
import { insertSnapshot } from '../engine/store/snapshots.ts'
import type { Tracker } from '../engine/workspace/tracker.ts'

export interface CaptureOptions {
  readonly kind: SnapshotKind
  readonly label?: string | undefined
  /** After it, the files may no longer be what the snapshot is meant to show. */
  readonly deadline?: number | undefined
  /** Commits together with the snapshot. */
  readonly record?: (transaction: Transaction, snapshot: string) => Promise<void>
}

export interface Captured {
  readonly id: string
  readonly seq: number
}

/**
 * Takes a durable snapshot, or none when the scan ends past the deadline; what it stored still speeds up the next.
 * Call it inside `tracker.exclusive`.
 */
export async function capture(
  engine: Engine,
  tracker: Tracker,
  options: CaptureOptions & { deadline?: undefined },
): Promise<Captured>
export async function capture(engine: Engine, tracker: Tracker, options: CaptureOptions): Promise<Captured | undefined>
export async function capture(
  engine: Engine,
  tracker: Tracker,
  { kind, label, deadline = Infinity, record }: CaptureOptions,
): Promise<Captured | undefined> {
  // Nobody waits for a turn's end, so that is when a full walk finds what raised no event.
  const { seq, readAt } = await tracker.scan({ isQuick: kind !== 'turn-end' })
  if (readAt > deadline) return undefined
  const id = await engine.db.write(async (transaction) => {
    const snapshot = await insertSnapshot(transaction, tracker.id, seq, kind, label)
    await record?.(transaction, snapshot)
    return snapshot
  })
  announce(engine, tracker.id)
  return { id, seq }
}
