import { randomUUID } from 'node:crypto'
import { isOutside, isWithin } from '../contract/paths.ts'
import { type RestoreResult, selectItems, type SkippedPath } from '../contract/plan.ts'
import { Refused } from '../contract/refusal.ts'
import type { Parsed } from '../contract/routes/index.ts'
import { announce, type Engine } from '../engine/engine.ts'
import { type Applied, applyItems } from '../engine/restore/applier.ts'
import { type Rescue, takeRescue } from '../engine/restore/rescue.ts'
import { insertSnapshot, newId } from '../engine/store/snapshots.ts'
import { deleteRestore, insertRestore, markApplying, markDone } from '../history/restores.ts'
import { findSession, saveSession, setCurrentSession } from '../history/sessions.ts'
import { refuseWhileWorking } from './activity.ts'
import type { DshGateway } from './dsh-gateway.ts'
import { findBrancher, type OpenPlan } from './plans.ts'

export interface ApplyContext {
  readonly engine: Engine
  readonly dsh: DshGateway
  readonly onError: (error: unknown) => void
}

type Confirmation = Parsed<'plans/apply'>

const BRANCH_TIMEOUT_MS = 60_000
const OPEN_TIMEOUT_MS = 5000
const PROGRESS_EVERY_MS = 100

/** Applies a plan once, however often it is confirmed. */
export function applyPlan(context: ApplyContext, open: OpenPlan, confirmation: Confirmation): Promise<RestoreResult> {
  open.outcome ??= open.tracker
    .exclusive(() => run(context, open, confirmation))
    .catch((error: unknown) => {
      // These leave the plan as good as it was, so the user may put things right and confirm again.
      const isRetryable =
        error instanceof Refused &&
        ['agent-working', 'dsh-not-attached', 'turn-unprotected', 'bad-request'].includes(error.refusal.code)
      if (isRetryable) open.outcome = undefined
      throw error
    })
  return open.outcome
}

/** The one place that orders a write: rescue, journal, branch, apply, done. */
async function run(context: ApplyContext, open: OpenPlan, confirmation: Confirmation): Promise<RestoreResult> {
  const { engine, dsh } = context
  const { plan, tracker, session, undoes } = open
  const branches = confirmation.conversation && plan.turn && session
  if (confirmation.files && !open.preview && plan.kind === 'rewind') {
    throw new Refused('turn-unprotected', 'That turn has no snapshot, so only its conversation can be rewound.')
  }
  if (!confirmation.files && !branches && !undoes)
    throw new Refused('bad-request', 'Choose the files, the conversation or both.')
  const brancher = branches ? findBrancher(dsh, session, confirmation.instance) : undefined
  if (branches && !brancher)
    throw new Refused(
      'dsh-not-attached',
      'No running DSH can branch that conversation, so open DSH or restore the files only.',
    )

  const preview = confirmation.files ? open.preview : undefined
  const chosen = preview ? selectItems(plan.items, confirmation) : []
  if (preview) await refuseWhileWorking(engine.db, dsh, tracker)
  const rescue = preview && (await takeRescue(engine.store, tracker, preview, chosen))
  if (open.stop.signal.aborted) throw new Refused('cancelled', 'It was stopped before anything changed.')

  const id = newId()
  const returns = confirmation.conversation && undoes
  const fromSession = branches ? session.id : returns ? undoes.toSession : null
  const toSession = branches ? `session-${randomUUID()}` : returns ? undoes.fromSession : null
  const chosenPaths = new Set(chosen.map(({ path }) => path))
  const leftOut = preview ? plan.items.filter(({ path }) => !chosenPaths.has(path)) : []
  const exclude = [
    ...(open.scope.exclude ?? []),
    ...(confirmation.exclude ?? []),
    ...leftOut.map(({ path }) => path).filter(isOutside),
  ]
  const rescueId = await engine.db.write(async (transaction) => {
    const snapshot = rescue ? await insertSnapshot(transaction, tracker.id, rescue.seq, 'rescue') : null
    await insertRestore(
      transaction,
      {
        id,
        workspace: tracker.id,
        kind: plan.kind,
        time: Date.now(),
        phase: branches ? 'rescued' : 'applying',
        target: plan.snapshot,
        rescue: snapshot,
        undoes: undoes?.id ?? null,
        fromSession,
        turn: plan.turn?.turn ?? null,
        toSession,
      },
      {
        scope: { ...open.scope, exclude },
        items: rescue?.items.map(({ path, now, target }) => ({ path, now, target })) ?? [],
      },
    )
    return snapshot
  })

  const prompt = brancher && toSession ? await branch(context, open, id, brancher.id, toSession) : ''
  const applied = await write(context, open, id, rescue)
  await complete(context, open, id, applied, rescue && toSession)

  const next = toSession === null ? null : { session: toSession, prompt }
  if (next && confirmation.instance === undefined)
    await show(context, confirmation.refill === false ? { ...next, prompt: '' } : next)
  const excluded = new Set(confirmation.exclude)
  return {
    id,
    restored: applied.restored,
    deleted: applied.deleted,
    skipped: preview
      ? [...plan.skipped, ...leftOut.map(({ path }): SkippedPath => ({ path, reason: 'left-out' }))]
      : [],
    failed: rescue
      ? [...plan.refused.filter(({ path }) => !isWithin(path, excluded)), ...rescue.refused, ...applied.failed]
      : [],
    rescue: rescueId,
    open: next,
  }
}

/** Comes before any file is written, so that a failure leaves files and conversation as they were. Returns the prompt. */
async function branch(
  { engine, dsh }: ApplyContext,
  { plan, session, tracker }: OpenPlan,
  restore: string,
  instance: string,
  id: string,
): Promise<string> {
  if (!plan.turn || !session) return ''
  const parent = { session: session.id, turn: plan.turn.turn }
  const { title, prompt } = await dsh
    .send(instance, 'branch', { ...parent, branch: id }, BRANCH_TIMEOUT_MS)
    .catch(async (error: unknown) => {
      await engine.db.write((transaction) => deleteRestore(transaction, restore))
      const cause = error instanceof Error ? error.message.replace(/\.$/, '') : String(error)
      throw new Refused('branch-failed', `DSH could not branch the conversation (${cause}), so no file was changed.`)
    })
  await engine.db.write(async (transaction) => {
    await saveSession(transaction, tracker.id, { id, dshHome: session.dshHome, title, createdAt: Date.now(), parent })
    await markApplying(transaction, restore)
  })
  return prompt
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

async function complete(
  { engine, onError }: ApplyContext,
  { tracker, preview }: OpenPlan,
  restore: string,
  applied: Applied,
  current: string | null | undefined,
): Promise<void> {
  const changed = [...applied.restored, ...applied.deleted]
  // This snapshot only bounds the restore's diff, so its failure must not fail a restore that has happened.
  const scan =
    current === undefined ? undefined : await tracker.scan({ forced: preview?.forced, isQuick: true }).catch(onError)
  await engine.db.write(async (transaction) => {
    await markDone(
      transaction,
      restore,
      changed,
      scan ? await insertSnapshot(transaction, tracker.id, scan.seq, 'restored') : null,
    )
    if (current) await setCurrentSession(transaction, tracker.id, current)
  })
  announce(engine, tracker.id)
}

/** The rewind stands whether or not DSH's page follows it. */
async function show({ engine, dsh, onError }: ApplyContext, next: { session: string; prompt: string }): Promise<void> {
  const session = await findSession(engine.db, next.session)
  const instance = session && findBrancher(dsh, session)
  if (instance) await dsh.send(instance.id, 'open', next, OPEN_TIMEOUT_MS).catch(onError)
}
