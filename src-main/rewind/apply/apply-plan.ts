import type { DshCommands } from '../../contract/dsh.ts'
import { isWithin } from '../../contract/paths.ts'
import { type RestoreResult, selectItems, type SkippedPath, targetOf, unsettledConflicts } from '../../contract/plan.ts'
import { type RefusalCode, Refused } from '../../contract/refusal.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import { announce, type Engine } from '../../engine/engine.ts'
import { type Applied, applyItems } from '../../engine/restore/applier.ts'
import { type Rescue, takeRescue } from '../../engine/restore/rescue.ts'
import { newId } from '../../engine/store/snapshots.ts'
import { deleteRestore, markApplying } from '../../history/records/restores.ts'
import { findSession, saveSession } from '../../history/records/sessions.ts'
import { refuseWhileWorking, stopAllWork, withTurnsHeld } from '../dsh/activity.ts'
import { conversationMove } from './conversation-move.ts'
import { differingPaths } from '../plans/differing-paths.ts'
import type { DshGateway } from '../dsh/gateway.ts'
import { begin, complete } from './journal.ts'
import { findBrancher, type OpenPlan } from '../plans/plans.ts'
import { unfinishedIn } from '../recovery.ts'

export interface ApplyContext {
  readonly engine: Engine
  readonly dsh: DshGateway
  readonly onError: (error: unknown) => void
}

type Confirmation = Parsed<'plans/apply'>

const BRANCH_TIMEOUT_MS = 60_000
const OPEN_TIMEOUT_MS = 5000
const PROGRESS_EVERY_MS = 100

/** These leave the plan as good as it was, so the user may put things right and confirm again. */
const RETRYABLE: readonly RefusalCode[] = [
  'agent-working',
  'dsh-not-attached',
  'turn-unprotected',
  'bad-request',
  'conflicts',
]

/** Applies a plan once, however often it is confirmed. */
export function applyPlan(context: ApplyContext, open: OpenPlan, confirmation: Confirmation): Promise<RestoreResult> {
  return (open.outcome ??= clearTheWay(context, open, confirmation)
    .catch((error: unknown) => {
      if (error instanceof Refused && RETRYABLE.includes(error.refusal.code)) open.outcome = undefined
      throw error
    })
    .finally(() => (open.isOver = open.outcome !== undefined)))
}

const filePreview = ({ preview, recovery }: OpenPlan, { files }: Confirmation): OpenPlan['preview'] =>
  files || recovery ? preview : undefined

/** Runs the plan with the workspace to itself. */
async function clearTheWay(context: ApplyContext, open: OpenPlan, confirmation: Confirmation): Promise<RestoreResult> {
  const { engine, dsh } = context
  const { tracker } = open
  const work = (): Promise<RestoreResult> =>
    run(context, open, confirmation).finally(() => {
      const hasBegun = tracker.restoreUnderWay !== undefined
      tracker.restoreUnderWay = undefined
      if (hasBegun) announce(engine, tracker.id)
    })
  if (!filePreview(open, confirmation)) return tracker.exclusive(work, { writes: true })
  refuseIfUnsettled(open, confirmation)
  // The hold comes before activity is read, so that no turn can slip in between.
  return withTurnsHeld(dsh, tracker.root, async (hold) => {
    if (confirmation.stopAgents) {
      // A choice that will be refused must stop nobody.
      conversationMove(dsh, open, confirmation)
      await stopAllWork(engine.db, dsh, tracker, hold, open.stop.signal)
    }
    return tracker.exclusive(work, { writes: true })
  })
}

function refuseIfUnsettled({ plan }: OpenPlan, confirmation: Confirmation): void {
  const paths = unsettledConflicts(plan, confirmation).map(({ path }) => path)
  if (paths.length === 0) return
  const named = JSON.stringify(paths[0]) + (paths.length > 1 ? ` and ${paths.length - 1} more` : '')
  const message = `Later work conflicts in ${named}, so nothing was written; settle each conflict, or leave its path out.`
  throw new Refused('conflicts', message, paths)
}

/** The rescue checks only the plan's own paths, and an agent may have changed others before it stopped. */
async function refuseIfOutdated({ plan, itemsNow }: OpenPlan, confirmation: Confirmation): Promise<void> {
  const paths = differingPaths(plan.items, await itemsNow(), confirmation)
  if (paths.length === 0) return
  const message = 'The agents have stopped, but files changed since the preview, so nothing was written; preview again.'
  throw new Refused('plan-stale', message, paths)
}

/** The one place that orders a write: rescue, journal, branch, apply, done. */
async function run(context: ApplyContext, open: OpenPlan, confirmation: Confirmation): Promise<RestoreResult> {
  const { engine, dsh, onError } = context
  const { plan, tracker, recovery } = open
  if (recovery && !(await unfinishedIn(engine, tracker)).some(({ id }) => id === recovery.restore.id)) {
    throw new Refused('nothing-to-recover', 'That restore has been dealt with since the preview.')
  }
  const move = conversationMove(dsh, open, confirmation)
  const preview = filePreview(open, confirmation)
  const chosen = new Set(preview ? selectItems(plan.items, confirmation) : [])
  if (preview) await refuseWhileWorking(engine.db, dsh, tracker)
  if (preview && confirmation.stopAgents) await refuseIfOutdated(open, confirmation)
  const wanted = [...chosen].map((item) => ({ ...item, target: targetOf(item, confirmation) }))
  const rescue = preview && (await takeRescue(engine.store, tracker, preview, wanted))
  if (open.stop.signal.aborted) throw new Refused('cancelled', 'It was stopped before anything changed.')

  const id = (tracker.restoreUnderWay = recovery?.restore.id ?? newId())
  const leftOut = preview ? plan.items.filter((item) => !chosen.has(item)) : []
  const excluded = confirmation.exclude ?? []
  const entry = { ...move, id, branches: move.brancher !== undefined, rescue, excluded, leftOut }
  const rescueId = await begin(engine, open, entry)
  const made =
    move.brancher && move.toSession ? await branch(context, open, id, move.brancher, move.toSession) : undefined
  const toSession = made?.session ?? move.toSession
  const { restored, deleted, failed } = await write(context, open, id, rescue)
  // This scan only bounds the restore's diff, so its failure must not fail a restore that has happened.
  const scan = rescue && (await tracker.scan({ forced: preview?.forced, isQuick: true }).catch(onError))
  const isWhole = failed.length === 0 && !rescue?.refused.length
  const outcome = { rescue: rescueId, changed: [...restored, ...deleted], isWhole, seq: scan?.seq }
  await complete(engine, open, { ...entry, toSession }, outcome)

  const next = toSession === null ? null : { session: toSession, prompt: made?.prompt ?? '' }
  if (next && confirmation.instance === undefined)
    await show(context, confirmation.refill === false ? { ...next, prompt: '' } : next)
  const unwanted = new Set(excluded)
  return {
    id,
    restored,
    deleted,
    skipped: preview
      ? [...plan.skipped, ...leftOut.map(({ path }): SkippedPath => ({ path, reason: 'left-out' }))]
      : [],
    failed: rescue
      ? [...plan.refused.filter(({ path }) => !isWithin(path, unwanted)), ...rescue.refused, ...failed]
      : [],
    rescue: rescueId,
    open: next,
    ...(made?.notCarried?.length ? { notCarried: made.notCarried } : {}),
  }
}

/** Comes before any file is written, so that a failure leaves files and conversation as they were. */
async function branch(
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
      const cause = error instanceof Error ? error.message.replace(/\.$/, '') : String(error)
      throw new Refused('branch-failed', `DSH could not branch the conversation (${cause}), so no file was changed.`)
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

async function write(
  { engine }: ApplyContext,
  { tracker, stop }: OpenPlan,
  restore: string,
  rescue: Rescue | undefined,
): Promise<Applied> {
  const items = rescue?.items ?? []
  let reportedAt = Date.now()
  const report = (done: number): void =>
    engine.emit({ type: 'progress', workspace: String(tracker.id), task: 'restore', done, total: items.length })
  const onProgress = (done: number): void => {
    if (Date.now() - reportedAt < PROGRESS_EVERY_MS) return
    reportedAt = Date.now()
    report(done)
  }
  const applied = await applyItems(items, {
    root: tracker.root,
    content: engine.store.content.reader(),
    restore,
    signal: stop.signal,
    onProgress,
  })
  report(items.length)
  return applied
}

/** The rewind stands whether or not DSH's page follows it. */
async function show({ engine, dsh, onError }: ApplyContext, next: { session: string; prompt: string }): Promise<void> {
  const session = await findSession(engine.db, next.session)
  const instance = session && findBrancher(dsh, session)
  if (instance) await dsh.send(instance.id, 'open', next, OPEN_TIMEOUT_MS).catch(onError)
}
