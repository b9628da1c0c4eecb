// The conversation's half of a rewind.
import type { DshCommands } from '../../contract/dsh.ts'
import { causeOf, Refused } from '../../contract/refusal.ts'
import { deleteRestore, markApplying } from '../../history/records/restores.ts'
import { findSession, saveSession } from '../../history/records/sessions.ts'
import type { ApplyContext } from './context.ts'
import { findBrancher } from '../dsh/gateway.ts'
import type { OpenPlan } from '../plans/plans.ts'

const BRANCH_TIMEOUT_MS = 60_000
const OPEN_TIMEOUT_MS = 5000

/** Comes before any file is written, so that a failure leaves files and conversation as they were. */
export async function makeBranch(
  { engine, dsh }: ApplyContext,
  { plan, session, modelStep, tracker, recovery }: OpenPlan,
  restore: string,
  instance: string,
  asked: string,
): Promise<DshCommands['branch']['output'] | undefined> {
  if (!plan.turn || !session) return undefined
  const { turn, step } = plan.turn
  // The prompt joins the conversation with the model's first answer, so a cut before that one drops the whole turn.
  const inside = modelStep && modelStep > 1 ? { modelStep } : undefined
  const parent = { session: session.id, turn: inside ? turn + 1 : turn }
  const made = await dsh
    .send(instance, 'branch', { session: session.id, turn, ...inside, branch: asked }, BRANCH_TIMEOUT_MS)
    .catch(async (error: unknown) => {
      // The branch is already made, and was asked for again only to fetch the prompt.
      if (recovery?.restore.phase === 'applying') return undefined
      if (!recovery) await engine.db.write((transaction) => deleteRestore(transaction, restore))
      throw new Refused(
        'branch-failed',
        `DSH could not branch the conversation (${causeOf(error)}), so no file was changed.`,
      )
    })
  if (!made) return undefined
  const { title, session: id = asked } = made
  await engine.db.write(async (transaction) => {
    await saveSession(
      transaction,
      tracker.id,
      { id, dshHome: session.dshHome, title, createdAt: Date.now(), parent },
      inside && step,
    )
    await markApplying(transaction, restore, id)
  })
  return made
}

/** The rewind stands whether or not DSH's page follows it. */
export async function showSession(
  { engine, dsh, onError }: ApplyContext,
  next: { session: string; prompt: string },
): Promise<void> {
  const session = await findSession(engine.db, next.session)
  const instance = session && findBrancher(dsh, session)
  if (instance) await dsh.send(instance.id, 'open', next, OPEN_TIMEOUT_MS).catch(onError)
}
