// Keeps agents and restores apart: an agent at work would write over a restore, or have its files pulled from under it.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { DshCommands } from '../../contract/dsh.ts'
import { Refused } from '../../contract/refusal.ts'
import { canonical } from '../../engine/disk/disk.ts'
import type { Reader } from '../../engine/store/database.ts'
import type { Tracker } from '../../engine/workspace/tracker.ts'
import { holds } from '../../engine/workspace/work-queue.ts'
import { runningTurns } from '../../history/records/turns.ts'
import type { DshGateway } from './gateway.ts'

const ANSWER_TIMEOUT_MS = 3000
const HOLD_MS = 10_000
const RENEW_EVERY_MS = 2000
const STOP_TIMEOUT_MS = 20_000
const TURN_END_TIMEOUT_MS = 5000
const POLL_MS = 100

/** The attached DSH processes that have reported the start of a turn in the workspace, but not its end. */
async function withOpenTurns(reader: Reader, dsh: DshGateway, tracker: Tracker): Promise<string[]> {
  const turns = await runningTurns(reader, tracker.id)
  return dsh.attached().flatMap(({ id }) => (turns.some(({ instance }) => instance === id) ? id : []))
}

/** A DSH that is gone is not at work. */
export async function isAnyWorking(reader: Reader, dsh: DshGateway, tracker: Tracker): Promise<boolean> {
  const { root } = tracker
  const isWorking = async (instance: string): Promise<boolean> => {
    try {
      const { working } = await dsh.send(instance, 'activity', {}, ANSWER_TIMEOUT_MS)
      return working.map(({ folder }) => canonical(folder)).some((folder) => holds(root, folder) || holds(folder, root))
    } catch {
      // A DSH too busy to answer is judged by what it last reported.
      return (await withOpenTurns(reader, dsh, tracker)).includes(instance)
    }
  }
  const answers = await Promise.all(dsh.attached().map((instance) => isWorking(instance.id)))
  return answers.includes(true)
}

export async function refuseWhileWorking(reader: Reader, dsh: DshGateway, tracker: Tracker): Promise<void> {
  if (await isAnyWorking(reader, dsh, tracker))
    throw new Refused('agent-working', 'An agent is still working in this folder, so stop it in DSH first.')
}

/** A DSH takes its commands in order, and its activity shows whether they worked, so no answer is waited for. */
function tellAll<Name extends 'hold' | 'stop'>(dsh: DshGateway, name: Name, input: DshCommands[Name]['input']): void {
  for (const { id } of dsh.attached()) void dsh.send(id, name, input, ANSWER_TIMEOUT_MS).catch(() => {})
}

/** Keeps new turns in the folder waiting for as long as `work` takes. If this process dies or hangs, they go on. */
export async function withTurnsHeld<T>(
  dsh: DshGateway,
  folder: string,
  work: (hold: string) => Promise<T>,
): Promise<T> {
  const hold = randomUUID()
  const holdFor = (ms: number): void => tellAll(dsh, 'hold', { hold, folder, ms })
  holdFor(HOLD_MS)
  const renewal = setInterval(holdFor, RENEW_EVERY_MS, HOLD_MS)
  try {
    return await work(hold)
  } finally {
    clearInterval(renewal)
    holdFor(0)
  }
}

/** Call it outside `tracker.exclusive`, which the closing snapshots of the stopped turns need. */
export async function stopAllWork(
  reader: Reader,
  dsh: DshGateway,
  tracker: Tracker,
  hold: string,
  cancel: AbortSignal,
): Promise<void> {
  const stopBy = Date.now() + STOP_TIMEOUT_MS
  do {
    if (cancel.aborted) throw new Refused('cancelled', 'It was stopped before any file changed.')
    if (Date.now() > stopBy)
      throw new Refused('agent-working', 'An agent in this folder did not stop, so stop it in DSH, or close DSH.')
    tellAll(dsh, 'stop', { hold })
    await sleep(POLL_MS)
  } while (await isAnyWorking(reader, dsh, tracker))

  // Those snapshots must join the queue first, or they would show the restore as the turn's work.
  const endBy = Date.now() + TURN_END_TIMEOUT_MS
  while (Date.now() < endBy && (await withOpenTurns(reader, dsh, tracker)).length > 0) await sleep(POLL_MS)
}
