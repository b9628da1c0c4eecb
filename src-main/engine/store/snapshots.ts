import { randomBytes } from 'node:crypto'
import type { Snapshot, SnapshotKind } from '../../contract/history.ts'
import { Refused } from '../../contract/refusal.ts'
import { type Reader, selectJson, type Transaction } from './database.ts'

export interface StoredSnapshot extends Snapshot {
  readonly seq: number
  readonly revision: number
}

export const newId = (): string => randomBytes(6).toString('hex')

export const publicSnapshot = ({ seq: _seq, revision: _revision, ...snapshot }: StoredSnapshot): Snapshot => snapshot

export async function insertSnapshot(
  transaction: Transaction,
  workspace: number,
  seq: number,
  kind: SnapshotKind,
  label = '',
): Promise<string> {
  const id = newId()
  await transaction.run('INSERT INTO snapshots (id, workspace, seq, time, kind, label) VALUES (?, ?, ?, ?, ?, ?)', [
    id,
    workspace,
    seq,
    Date.now(),
    kind,
    label,
  ])
  return id
}

type Row = [
  number: number,
  id: string,
  time: number,
  kind: SnapshotKind,
  label: string,
  pinned: number,
  seq: number,
  revision: number,
  hiddenAt: number | null,
]

async function selectSnapshots(
  reader: Reader,
  workspace: number,
  condition = '',
  ...values: (string | number)[]
): Promise<StoredSnapshot[]> {
  const rows = await selectJson<Row>(
    reader,
    'json_array(number, id, time, kind, label, pinned, seq, revision, hidden_at)',
    `FROM snapshots JOIN scans USING (workspace, seq) WHERE workspace = ? ${condition}`,
    [workspace, ...values],
  )
  return rows
    .sort((a, b) => a[0] - b[0])
    .map(([, id, time, kind, label, pinned, seq, revision, hiddenAt]) => ({
      id,
      workspace: String(workspace),
      time,
      kind,
      label,
      pinned: pinned === 1,
      seq,
      revision,
      ...(hiddenAt === null ? {} : { hiddenAt }),
    }))
}

/** The snapshots between tool calls belong to their turn, and are in no list or count. */
const IS_POINT = "kind <> 'step'"

/** Oldest first, in the order they were taken, whatever the clock said. */
export const listSnapshots = (reader: Reader, workspace: number): Promise<StoredSnapshot[]> =>
  selectSnapshots(reader, workspace, `AND ${IS_POINT}`)

export const listWithSteps = (reader: Reader, workspace: number): Promise<StoredSnapshot[]> =>
  selectSnapshots(reader, workspace)

export const newestSnapshots = (reader: Reader, workspace: number, count: number): Promise<StoredSnapshot[]> =>
  selectSnapshots(
    reader,
    workspace,
    `AND number IN (SELECT number FROM snapshots WHERE workspace = ?1 AND ${IS_POINT} ORDER BY number DESC LIMIT ?2)`,
    count,
  )

export async function countSnapshots(reader: Reader, workspace: number): Promise<number> {
  const row = await reader.get<{ count: number }>(
    `SELECT count(*) AS count FROM snapshots WHERE workspace = ? AND ${IS_POINT}`,
    [workspace],
  )
  return row?.count ?? 0
}

export async function getSnapshot(reader: Reader, workspace: number, id: string): Promise<StoredSnapshot> {
  const [snapshot] = await selectSnapshots(reader, workspace, 'AND id = ?', id)
  if (snapshot) return snapshot
  throw new Refused(
    'unknown-snapshot',
    `This folder has no snapshot ${JSON.stringify(id)}; "turnback log" lists those it has.`,
  )
}

/** A turn's steps are hidden with it. */
export async function hiddenSnapshots(reader: Reader, workspace: number): Promise<Set<string | null>> {
  const rows = await reader.all<{ id: string }>(
    `WITH hidden AS (SELECT id FROM snapshots WHERE workspace = ?1 AND ${IS_POINT} AND hidden_at NOT NULL)
     SELECT id FROM hidden UNION ALL SELECT steps.snapshot_before FROM turns CROSS JOIN steps USING (session, turn)
     WHERE EXISTS (SELECT 1 FROM hidden) AND turns.workspace = ?1 AND turns.snapshot_before IN hidden`,
    [workspace],
  )
  return new Set(rows.map(({ id }) => id))
}
