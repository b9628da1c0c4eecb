import { NOW } from '../../contract/history.ts'
import { Refused } from '../../contract/refusal.ts'
import type { Doubt, Step, StepCoverage, TurnPlace } from '../../contract/steps.ts'
import type { Reader, Transaction } from '../../engine/store/database.ts'
import { insertSnapshot } from '../../engine/store/snapshots.ts'
import type { StoredTurn } from './turns.ts'

type TurnWithPoint = Pick<StoredTurn, 'session' | 'turn' | 'workspace' | 'before'>

export interface StoredStep extends Omit<Step, 'span'>, TurnPlace {
  readonly call: string
  readonly writes: 0 | 1
  readonly before: string
  /** Null while it runs. */
  readonly after: string | null
  /** Null where the step's start was not recorded. */
  readonly modelStep: number | null
}

const COLUMNS = `session, turn, number, call, tool, command, subagent, writes, started_at AS startedAt, doubt,
  snapshot_before AS before, snapshot_after AS after, model_step AS modelStep`

/** Of a turn that a branch was cut in, only those that the branch inherited. */
export const stepsOf = (
  reader: Reader,
  { session, turn, cutAtStep }: TurnPlace & Pick<StoredTurn, 'cutAtStep'>,
): Promise<StoredStep[]> =>
  reader.all(`SELECT ${COLUMNS} FROM steps WHERE session = ? AND turn = ? AND number < ? ORDER BY number`, [
    session,
    turn,
    cutAtStep ?? Number.MAX_SAFE_INTEGER,
  ])

export const unknownStep = ({ turn }: TurnPlace, step: number): Refused =>
  new Refused('unknown-step', `Turnback has no record of step ${step} of turn ${turn}.`)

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
export async function pointAt(transaction: Transaction, turn: TurnWithPoint, seq: number): Promise<string> {
  const known = await transaction.get<{ id: string }>(
    `SELECT id FROM snapshots WHERE seq = ?1 AND id IN (SELECT ?2
       UNION ALL SELECT snapshot_before FROM steps WHERE session = ?3 AND turn = ?4
       UNION ALL SELECT snapshot_after FROM steps WHERE session = ?3 AND turn = ?4)`,
    [seq, turn.before, turn.session, turn.turn],
  )
  return known?.id ?? insertSnapshot(transaction, turn.workspace, seq, 'step')
}

export async function newestPoint(reader: Reader, { session, turn, before }: TurnWithPoint): Promise<string> {
  const last = await reader.get<{ id: string }>(
    'SELECT coalesce(snapshot_after, snapshot_before) AS id FROM steps WHERE session = ? AND turn = ? ORDER BY number DESC LIMIT 1',
    [session, turn],
  )
  return last?.id ?? (before as string)
}

interface NewStep extends Pick<StoredStep, 'call' | 'tool' | 'command' | 'before'> {
  readonly subagent?: string | undefined
  readonly writes: boolean
  readonly modelStep?: number | undefined
}

/** A call that is already known keeps what it has. */
export const insertStep = (
  transaction: Transaction,
  { session, turn, workspace }: TurnWithPoint,
  { call, tool, command, subagent, writes, before, modelStep }: NewStep,
): Promise<void> =>
  transaction.run(
    `INSERT OR IGNORE INTO steps (session, turn, number, workspace, call, tool, command, subagent, writes, started_at, snapshot_before, model_step)
     SELECT ?1, ?2, coalesce(max(number), 0) + 1, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11 FROM steps WHERE session = ?1 AND turn = ?2`,
    [
      session,
      turn,
      workspace,
      call,
      tool,
      command,
      subagent ?? null,
      Number(writes),
      Date.now(),
      before,
      modelStep ?? null,
    ],
  )

export const doubtStep = (
  transaction: Transaction,
  { session, turn }: TurnPlace,
  call: string,
  doubt: Doubt,
): Promise<void> =>
  transaction.run('UPDATE steps SET doubt = ? WHERE session = ? AND turn = ? AND call = ?', [
    doubt,
    session,
    turn,
    call,
  ])

export async function doubtUnfinished(transaction: Transaction): Promise<void> {
  await transaction.run("UPDATE turns SET steps = 'missed' WHERE state = 'running' AND steps = 'all'")
  await transaction.run("UPDATE steps SET doubt = 'unrecorded' WHERE snapshot_after IS NULL AND doubt IS NULL")
}

/** With the DSH process that runs each. */
export const openSteps = (reader: Reader): Promise<(TurnPlace & { call: string; instance: string | null })[]> =>
  reader.all(
    'SELECT session, turn, call, instance FROM steps JOIN turns USING (session, turn) WHERE steps.snapshot_after IS NULL AND turns.snapshot_before NOT NULL',
  )

/** An end that was only presumed gives way to a reported one. */
export const endStep = (
  transaction: Transaction,
  { session, turn }: TurnPlace,
  call: string,
  after: string,
  doubt: Doubt | null,
): Promise<void> =>
  transaction.run(
    `UPDATE steps SET snapshot_after = ?1, doubt = coalesce(?2, nullif(doubt, 'unrecorded'))
     WHERE session = ?3 AND turn = ?4 AND call = ?5 AND (snapshot_after IS NULL OR doubt = 'unrecorded')`,
    [after, doubt, session, turn, call],
  )
