import { posix } from 'node:path'
import { isAnyWorking } from '../../agents/activity.ts'
import { type Agents, findBrancher } from '../../agents/agent.ts'
import { byPath, isOutside } from '../../contract/paths.ts'
import type { Plan, PlanItem, RestoreResult, SkippedPath } from '../../contract/plan.ts'
import { Refused } from '../../contract/refusal.ts'
import type { RestoreKind } from '../../contract/restores.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import { selectItems, skipOf } from '../../contract/selection.ts'
import { turnsOfAuthor } from '../../contract/steps.ts'
import { fs, isWindows, toDisk } from '../../engine/disk/disk.ts'
import type { Engine } from '../../engine/engine.ts'
import { previewHunk } from '../../engine/restore/hunk.ts'
import type { Scope } from '../../engine/restore/planner.ts'
import { type Preview, previewRestore } from '../../engine/restore/preview.ts'
import { withUnits } from '../../engine/restore/units.ts'
import { budgetsOf } from '../../engine/store/data-share.ts'
import type { Reader } from '../../engine/store/database.ts'
import { getSnapshot, listSnapshots, type StoredSnapshot } from '../../engine/store/snapshots.ts'
import type { Tracker } from '../../engine/workspace/tracker.ts'
import { authorsOfDrop } from '../../history/authors/hunk-authors.ts'
import { markSessionItems } from '../../history/authors/session-changes.ts'
import { CONFIRMATION_LIFE_MS, newConfirmation } from '../../history/confirmations.ts'
import { holdsOtherProject } from '../../history/projects.ts'
import { conversationOf, nextTurnFinder, resolveTurn, stepToCutAt } from '../../history/records/conversation.ts'
import {
  type ListedRestore,
  sessionBefore,
  type StoredRestore,
  wasConfirmed,
  type WriteScope,
} from '../../history/records/restores.ts'
import { findSession, getSession, type StoredSession } from '../../history/records/sessions.ts'
import { hiddenSnapshots } from '../../history/records/steps.ts'
import type { InUse } from '../../history/upkeep/remover.ts'
import { previewRecovery, type Recovery, removeTemporaries, unfinishedIn } from '../recovery.ts'
import { checkedPreview } from './checked-preview.ts'
import { type BarePlan, decide } from './decisions.ts'
import { findSubject, previewSubject } from './revert-subject.ts'
import { findUndoSubject, MERGE_SCOPE, nothingToUndo, previewUndo } from './undo.ts'

/** Plans can be large, and a client that previews in a loop must not fill the memory. */
const MAX_OPEN_PLANS = 50

export interface OpenPlan {
  readonly plan: Plan
  readonly tracker: Tracker
  readonly scope: WriteScope
  readonly preview: Preview | undefined
  /** The items that the plan would have now. Call it inside `tracker.exclusive`. */
  readonly itemsNow: () => Promise<readonly PlanItem[]>
  /** The scans whose project it writes: its snapshot's, and that of the write which it recovers. */
  readonly sources: readonly number[]
  /** For a rewind. */
  readonly session?: StoredSession | undefined
  /** For a rewind to a step: DSH's number for the answer before which the conversation is cut. */
  readonly modelStep?: number | null | undefined
  readonly undoes?: StoredRestore | undefined
  readonly recovery?: Recovery | undefined
  /** For an undo or a rollback: the session that the conversation goes back to. */
  readonly returnsTo: string | null
  readonly stop: AbortController
  /** Set once it is confirmed. */
  outcome?: Promise<RestoreResult> | undefined
  isOver?: boolean
}

/** Its Stop must go on working, and a repeated confirmation must get its result. */
const isApplying = (open: OpenPlan | undefined): boolean => open?.outcome !== undefined && !open.isOver

interface PlanRequest extends Pick<OpenPlan, 'tracker' | 'scope' | 'session' | 'modelStep' | 'undoes' | 'recovery'> {
  readonly kind: RestoreKind
  readonly snapshot: string | null
  readonly turn?: Plan['turn']
  /** The session that asks. */
  readonly viewer?: string | null | undefined
  readonly attempts?: readonly ListedRestore[]
  /** For a plan that is not simply a return to the snapshot. */
  readonly previewWith?: (snapshot: StoredSnapshot) => Promise<Preview>
}

/** The plans that have been previewed and may still be confirmed. */
export class Plans {
  readonly #engine: Engine
  readonly #agents: Agents
  readonly #open = new Map<string, OpenPlan>()

  constructor(engine: Engine, agents: Agents) {
    this.#engine = engine
    this.#agents = agents
  }

  async restore({ workspace, snapshot, paths, viewer }: Parsed<'plans/restore'>): Promise<Plan> {
    const tracker = await this.#engine.workspaces.get(workspace)
    return this.#make({ kind: 'restore', tracker, snapshot, scope: scopeOf(paths), viewer })
  }

  async hunk(input: Parsed<'plans/hunk'>): Promise<Plan> {
    const tracker = await this.#engine.workspaces.get(input.workspace)
    if (scopeOf([input.path]).paths?.[0] !== input.path)
      throw new Refused('bad-request', `${JSON.stringify(input.path)} is not a file's path.`)
    const snapshot = await getSnapshot(this.#engine.db, tracker.id, input.snapshot)
    const authors = await authorsOfDrop(this.#engine, tracker.id, snapshot.seq, input)
    const previewWith = async (): Promise<Preview> => {
      const preview = await previewHunk(this.#engine, tracker, snapshot, input)
      return { ...preview, items: preview.items.map((item) => ({ ...item, authors })) }
    }
    // With no session asking, the user is looking at the one that wrote the hunk.
    const viewer = input.viewer ?? authors.flatMap(turnsOfAuthor).at(-1)?.session
    const scope: WriteScope = { ...MERGE_SCOPE, isDrop: true }
    return this.#make({ kind: 'restore', tracker, snapshot: snapshot.id, scope, viewer, previewWith })
  }

  async rewind(input: Parsed<'plans/rewind'>): Promise<Plan> {
    const session = await getSession(this.#engine.db, input.session)
    const found = await resolveTurn(this.#engine.db, session, input.turn)
    const step = input.step === undefined ? undefined : await stepToCutAt(this.#engine.db, found, input.step)
    const { turn, prompt } = found
    // A snapshot that is named is of the folder that the session is in now, wherever the turn after it ran.
    const { workspace } = input.snapshot === undefined ? found : session
    if (input.snapshot !== undefined) await refuseUnlessNextTurn(this.#engine.db, session, input.snapshot, input)
    const before = input.snapshot ?? (step ?? found).before
    const tracker = await this.#engine.workspaces.get(workspace)
    return this.#make({
      kind: 'rewind',
      tracker,
      snapshot: input.skipHidden && (await hiddenSnapshots(this.#engine.db, workspace)).has(before) ? null : before,
      scope: {},
      session,
      modelStep: step?.modelStep,
      turn: { session: session.id, turn, ...(step && { step: step.number }), prompt },
    })
  }

  async revert(input: Parsed<'plans/revert'>): Promise<Plan> {
    const subject = await findSubject(this.#engine, input)
    const { tracker, start, turn } = subject
    const previewWith = (): Promise<Preview> => previewSubject(this.#engine, subject, input.settle)
    const viewer = 'session' in input ? input.session : undefined
    return this.#make({ kind: 'revert', tracker, snapshot: start.id, scope: MERGE_SCOPE, viewer, turn, previewWith })
  }

  async undo({ workspace, restore, viewer, settle }: Parsed<'plans/undo'>): Promise<Plan> {
    const tracker = await this.#engine.workspaces.find(workspace)
    if (!tracker) throw nothingToUndo()
    const subject = await findUndoSubject(this.#engine.db, tracker.id, restore)
    const [undoes] = subject.attempts
    return this.#make({
      kind: 'undo',
      tracker,
      snapshot: undoes.rescue,
      scope: subject.scope,
      previewWith: (snapshot) => previewUndo(this.#engine, tracker, snapshot, subject, settle),
      viewer: viewer ?? undoes.toSession ?? undoes.viewer,
      undoes,
      attempts: subject.attempts,
    })
  }

  async recover({ workspace, restore: id, action }: Parsed<'plans/recover'>): Promise<Plan> {
    const tracker = await this.#engine.workspaces.find(workspace)
    const restore = tracker && (await unfinishedIn(this.#engine, tracker)).find((each) => each.id === (id ?? each.id))
    if (!restore) throw new Refused('nothing-to-recover', 'No restore is unfinished in this folder.')
    const recovery = { restore, action }
    const { kind, fromSession, turn, step, modelStep, rescue } = restore
    const session =
      action === 'finish' && kind === 'rewind' && fromSession !== null
        ? await findSession(this.#engine.db, fromSession)
        : undefined
    return this.#make({
      kind: action === 'finish' ? 'restore' : 'undo',
      tracker,
      snapshot: rescue,
      scope: { paths: [] },
      previewWith: () => previewRecovery(this.#engine, tracker, recovery),
      recovery,
      session,
      modelStep,
      turn:
        session && turn !== null ? { session: session.id, turn, ...(step === null ? {} : { step }), prompt: '' } : null,
    })
  }

  /** What clean-up must leave for the plans that can still be confirmed. */
  inUse(): InUse {
    const waiting = [...this.#open.values()]
      .filter(({ plan, outcome, isOver }) => !isOver && (outcome !== undefined || Date.now() < plan.expiresAt))
      .map(({ plan }) => plan)
    return {
      snapshots: new Set(waiting.flatMap(({ snapshot }) => snapshot ?? [])),
      hashes: waiting
        .flatMap(({ items, conflicts }) => [
          ...items.flatMap(({ target, sessionTarget }) => (sessionTarget ? [target, sessionTarget] : [target])),
          ...conflicts.flatMap(({ kept, reverted }) => [kept, reverted]),
        ])
        .flatMap((state) => (state.kind === 'file' ? state.hash : [])),
    }
  }

  /** One that is confirmed, and still waits for its turn, is stopped. */
  dropAll(): void {
    for (const [id, open] of this.#open) {
      if (isApplying(open)) open.stop.abort()
      else this.#open.delete(id)
    }
  }

  find(id: string): OpenPlan | undefined {
    return this.#open.get(id)
  }

  async get(id: string): Promise<OpenPlan> {
    const open = this.#open.get(id)
    if (open && (open.outcome || Date.now() < open.plan.expiresAt)) return open
    if (await wasConfirmed(this.#engine.db, id))
      throw new Refused(
        'plan-used',
        'That preview was confirmed before, and its write has begun or finished; the history shows how far it got.',
      )
    throw new Refused('plan-expired', 'That preview has expired, so nothing was written; preview again.')
  }

  async #make({
    kind,
    tracker,
    snapshot: id,
    scope,
    turn = null,
    viewer,
    attempts,
    previewWith,
    session,
    modelStep,
    undoes,
    recovery,
  }: PlanRequest): Promise<Plan> {
    const { db } = this.#engine
    const snapshot = id === null ? undefined : await getSnapshot(db, tracker.id, id)
    const look = async (): Promise<Preview | undefined> => {
      if (!snapshot) return undefined
      await removeTemporaries(this.#engine, tracker)
      if (previewWith) return previewWith(snapshot)
      const found = await previewRestore(this.#engine.store, tracker, { snapshot, scope })
      if (kind !== 'rewind' || !session) return found
      const scans = { from: snapshot.seq, to: found.seq }
      return { ...found, items: await markSessionItems(this.#engine, tracker.id, session, scans, found.items) }
    }
    const target = recovery?.restore.target
    const sources = snapshot ? [snapshot.seq, ...(target ? [(await getSnapshot(db, tracker.id, target)).seq] : [])] : []
    const working = await isAnyWorking(db, this.#agents, tracker)
    const [preview, isOther] = snapshot
      ? await tracker.exclusive(
          async () =>
            [
              await checkedPreview(this.#engine.store, tracker, snapshot, previewWith !== undefined, look),
              await holdsOtherProject(this.#engine, tracker, sources, working),
            ] as const,
        )
      : []
    const warnings = preview?.warnings ?? []
    const { budget } = await budgetsOf(db, tracker.id, this.#engine.settings(tracker.root))
    const bare: BarePlan = {
      ...newConfirmation(),
      kind,
      workspace: String(tracker.id),
      snapshot: recovery?.action === 'finish' && id !== null ? recovery.restore.target : id,
      turn,
      canBranch: session !== undefined && findBrancher(this.#agents, session) !== undefined,
      working: await isAnyWorking(db, this.#agents, tracker),
      items: preview?.items ?? [],
      conflicts: preview?.conflicts ?? [],
      skipped: withUnits(preview?.skipped ?? [], preview?.units).map((skip) =>
        skip.isLoss && skip.cause === 'over-budget' ? { ...skip, budget } : skip,
      ),
      refused: withUnits(preview?.refused ?? [], preview?.units),
      unchanged: preview?.unchanged ?? 0,
      warnings: isOther
        ? [
            { kind: 'other-project' },
            ...warnings.filter(({ kind }) => kind !== 'different-project' && kind !== 'git-head-moved'),
          ]
        : warnings,
      repositories: preview?.repositories ?? [],
    }
    const plan = await decide(db, bare, {
      snapshot,
      scope,
      viewer: viewer ?? session?.id,
      attempts,
      isRecovery: recovery !== undefined,
      isFolderGone: !fs.existsSync(toDisk(tracker.root)),
    })
    const itemsNow: OpenPlan['itemsNow'] = async () => (await look())?.items ?? []
    const takenBack = undoes ?? recovery?.restore
    const returnsTo = takenBack ? await sessionBefore(db, takenBack) : null
    this.#open.set(plan.id, {
      plan,
      tracker,
      scope,
      preview,
      itemsNow,
      sources,
      session,
      modelStep,
      undoes,
      recovery,
      returnsTo,
      stop: new AbortController(),
    })
    this.#dropLater(plan.id)
    for (const [oldest, open] of this.#open)
      if (this.#open.size > MAX_OPEN_PLANS && !isApplying(open)) this.#open.delete(oldest)
    return plan
  }

  #dropLater(id: string): void {
    const drop = (): unknown => (isApplying(this.#open.get(id)) ? this.#dropLater(id) : this.#open.delete(id))
    setTimeout(drop, 2 * CONFIRMATION_LIFE_MS).unref()
  }
}

/** Files and conversation go back to one moment, so the asker cannot pair a snapshot with any turn it likes. */
async function refuseUnlessNextTurn(
  reader: Reader,
  session: StoredSession,
  id: string,
  { turn, step }: Parsed<'plans/rewind'>,
): Promise<void> {
  const snapshot = await getSnapshot(reader, session.workspace, id)
  const nextTurnOf = nextTurnFinder(
    await conversationOf(reader, session),
    await listSnapshots(reader, session.workspace),
  )
  if (step !== undefined || nextTurnOf(snapshot) !== turn)
    throw new Refused(
      'bad-request',
      'A rewind to a snapshot must name the first turn that began after it, and no step.',
    )
}

function scopeOf(paths: readonly string[] | undefined): Scope {
  const normal = paths?.map((path) =>
    posix.normalize(isWindows ? path.replaceAll('\\', '/') : path).replace(/(?<=.)\/$/, ''),
  )
  const escaping = normal?.find((path) => path === '..' || path.startsWith('../'))
  if (escaping !== undefined)
    throw new Refused('bad-request', `${JSON.stringify(escaping)} leads out of the workspace; give its absolute path.`)
  return !normal || normal.includes('.') ? {} : { paths: normal }
}

/** For a client that would take an offered item for one that is applied. */
export function withoutOffers(plan: Plan): Plan {
  const offered = plan.items.filter((item) => item.offered)
  if (offered.length === 0) return plan
  const chosen = new Set(selectItems(plan.items, { outside: plan.items.map(({ path }) => path).filter(isOutside) }))
  const left = plan.items
    .filter((item) => !chosen.has(item))
    .map((item): SkippedPath => (item.offered ? skipOf(item) : { path: item.path, reason: 'not-empty' }))
  return { ...plan, items: [...chosen], skipped: [...plan.skipped, ...left].sort(byPath) }
}
