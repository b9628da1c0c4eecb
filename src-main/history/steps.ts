import { NOW } from '../contract/history.ts'
import type { Doubt, Step, StepCoverage, TurnPlace } from '../contract/steps.ts'
import type { Reader, Transaction } from '../engine/store/database.ts'
import { insertSnapshot } from '../engine/store/snapshots.ts'
import type { StoredTurn } from './turns.ts'

export interface StoredStep extends Omit<Step, 'span'>, TurnPlace {
  readonly call: string
  readonly writes: 0 | 1
  readonly before: string
  /** Null while it runs. */
  readonly after: string | null
}

const COLUMNS = `session, turn, number, call, tool, command, subagent, writes, started_at AS startedAt, doubt,
  snapshot_before AS before, snapshot_after AS after`

export const stepsOf = (reader: Reader, { session, turn }: TurnPlace): Promise<StoredStep[]> =>
  reader.all(`SELECT ${COLUMNS} FROM steps WHERE session = ? AND turn = ? ORDER BY number`, [session, turn])

export function publicStep({ number, tool, command, subagent, startedAt, doubt, before, after }: StoredStep): Step {
  return { number, tool, command, subagent, startedAt, doubt, span: { from: before, to: after ?? NOW } }
}

export async function coverageOf(reader: Reader, { session, turn }: TurnPlace): Promise<StepCoverage> {
  const row = await reader.get<{ steps: StepCoverage }>('SELECT steps FROM turns WHERE session = ? AND turn = ?', [
    session,
    turn,
  ])
  return row?.steps ?? 'none'
}

/** The first shortfall stands. */
export const lowerCoverage = (
  transaction: Transaction,
  { session, turn }: TurnPlace,
  to: StepCoverage,
): Promise<void> =>
  transaction.run("UPDATE turns SET steps = ? WHERE session = ? AND turn = ? AND steps = 'all'", [to, session, turn])

/** A snapshot of the turn's own that shows the scan `seq`, made only if it has none. */
export async function pointAt(transaction: Transaction, turn: StoredTurn, seq: number): Promise<string> {
  const known = await transaction.get<{ id: string }>(
    `SELECT id FROM snapshots WHERE seq = ?1 AND id IN (SELECT ?2
       UNION ALL SELECT snapshot_before FROM steps WHERE session = ?3 AND turn = ?4
       UNION ALL SELECT snapshot_after FROM steps WHERE session = ?3 AND turn = ?4)`,
    [seq, turn.before, turn.session, turn.turn],
  )
  return known?.id ?? insertSnapshot(transaction, turn.workspace, seq, 'step')
}

export function insertStep(
  transaction: Transaction,
  { session, turn, workspace }: StoredTurn,
  {
    call,
    tool,
    command,
    subagent,
    writes,
    before,
  }: Omit<StoredStep, keyof TurnPlace | 'number' | 'startedAt' | 'doubt' | 'after'>,
): Promise<void> {
  return transaction.run(
    `INSERT OR IGNORE INTO steps (session, turn, number, workspace, call, tool, command, subagent, writes, started_at, snapshot_before)
     SELECT ?1, ?2, coalesce(max(number), 0) + 1, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 FROM steps WHERE session = ?1 AND turn = ?2`,
    [session, turn, workspace, call, tool, command, subagent, writes, Date.now(), before],
  )
}

export const endStep = (
  transaction: Transaction,
  { session, turn }: TurnPlace,
  call: string,
  after: string,
  doubt: Doubt | null,
): Promise<void> =>
  transaction.run(
    `UPDATE steps SET snapshot_after = ?, doubt = coalesce(doubt, ?)
     WHERE session = ? AND turn = ? AND call = ? AND snapshot_after IS NULL`,
    [after, doubt, session, turn, call],
  )
