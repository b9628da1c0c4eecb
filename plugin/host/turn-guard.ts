import type { AppLink } from './app/link.ts'
import type { Dsh, FileWrite, Step, ToolUse, TurnEnd } from './dsh/adapter.ts'
import type { SessionHeader } from './dsh/types.ts'
import type { Work } from './dsh/work.ts'
import type { Holds } from './holds.ts'
import type { Outcome } from './dsh/session-log.ts'
import type { Protection } from './page-contract.ts'
import { problemOf } from './problem.ts'
import { reportSession, shorten } from './reports.ts'
import { StepReporter } from './step-reporter.ts'
import type { SteppedTurn } from './step-reporter.ts'
import type { TurnNotes } from './turn-notes.ts'
import { settledOrAborted } from './waiting.ts'
import type { Background } from './waiting.ts'

/** The app's deadline comes this much sooner than the plugin's, so that no timer lets the agent start before it. */
const MARGIN_MS = 20

export interface GuardParts {
  readonly dsh: Dsh
  readonly work: Work
  readonly holds: Holds
  readonly link: AppLink
  readonly notes: TurnNotes
  readonly background: Background
  sync(session: string): Promise<void>
  onChange(): void
}

interface GuardedTurn extends SteppedTurn {
  /** DSH's number for the model's latest answer. */
  modelStep: number
  /** By subagent: that number when it was launched. */
  readonly launches: Map<string, number>
  protection: Protection
  /** The app failed to answer during this turn, so nothing more of the turn waits for it. */
  stalled: boolean
  ended?: true
  /** Only a path's first request is ever sent: by the second, the file holds the agent's work. */
  readonly preImages: Map<string, Promise<void>>
  /** Its start or its end, while that is on its way to the app. */
  report?: Promise<void>
}

/** Holds each turn until its snapshot is taken, each tool until its step's is, and each file tool until its pre-image is, for a bounded time. */
export class TurnGuard {
  readonly #parts: GuardParts
  /** By session. It stays after its end, since subagents may go on writing. */
  readonly #newest = new Map<string, GuardedTurn>()
  readonly #reporting = new Set<GuardedTurn>()
  /** Turns that ended while their subagents worked on. */
  readonly #outlived = new Map<GuardedTurn, Outcome>()
  readonly stepReporter: StepReporter<GuardedTurn>

  constructor(parts: GuardParts) {
    this.#parts = parts
    this.stepReporter = new StepReporter({
      ...parts,
      timeLimit: () => this.#wait(),
      onMiss: (guarded, code) => this.#missStep(guarded, code),
    })
  }

  isReporting(session: string, turn?: number): boolean {
    return [...this.#reporting].some((each) => each.session === session && (turn ?? each.turn) === each.turn)
  }

  async beforeStep(step: Step): Promise<void> {
    const { session, turn } = step
    const previous = this.#newest.get(session)
    if (previous?.turn === turn) {
      previous.modelStep = step.step
      return this.#watchDirectory(previous, step)
    }
    const guarded: GuardedTurn = {
      session,
      turn,
      protection: { state: 'saving' },
      stalled: false,
      steps: 'off',
      modelStep: step.step,
      launches: new Map(),
      preImages: new Map(),
    }
    this.#newest.set(session, guarded)
    this.#parts.notes.markUnsent(session)
    if (step.step > 1) return this.#joinLate(guarded)
    // After Stop the request runs on, so that the turn still gets its snapshot or its gap.
    await settledOrAborted(this.#report(guarded, this.#admit(guarded, step, previous?.report)), step.stop)
    this.#watchDirectory(guarded, step)
  }

  /** When a subagent is made, or loaded to go on. Its own subagents count as launched with it. */
  subagentOpened({ id, parentSession = '' }: SessionHeader): void {
    for (const { session, launches, modelStep } of this.#newest.values()) {
      const launch = session === parentSession ? modelStep : launches.get(parentSession)
      if (launch) launches.set(id, launch)
    }
  }

  async beforeTool(use: ToolUse): Promise<(() => void) | undefined> {
    const guarded = this.#newest.get(use.session)
    // A subagent of an earlier turn can work while this turn's snapshot is being taken.
    if (guarded?.protection.state === 'saving' && guarded.report) await settledOrAborted(guarded.report, use.stop)
    if (!guarded || !hasSnapshot(guarded) || use.stop?.aborted) return undefined
    if (guarded.stalled) this.#missStep(guarded)
    return this.stepReporter.beforeCall(guarded, use, guarded.launches.get(use.caller) ?? guarded.modelStep)
  }

  async beforeFileWrite({ session, path, stop }: FileWrite): Promise<void> {
    const guarded = this.#newest.get(session)
    if (!guarded) return
    const saving = guarded.preImages.get(path) ?? this.#parts.background.run(this.#savePreImage(guarded, path, stop))
    guarded.preImages.set(path, saving)
    await settledOrAborted(saving, stop)
  }

  turnEnded({ session, turn, outcome }: TurnEnd): void {
    const { link, notes, background, sync } = this.#parts
    notes.markUnsent(session)
    const guarded = this.#newest.get(session)
    // The closing snapshot is taken now or never: sent later, it would show work that is not this turn's.
    if (guarded?.turn !== turn || !hasSnapshot(guarded) || guarded.stalled || guarded.ended) {
      return background.start(sync(session))
    }
    guarded.ended = true
    if (this.#parts.dsh.hasWorkingSubagent(session)) this.#outlived.set(guarded, outcome)
    const { deadline, signal } = this.#wait()
    const ending = this.stepReporter
      .drained(session)
      .then(() => link.call('turns/end', { session, turn, outcome, deadline }, signal))
    void this.#report(guarded, ending)
  }

  /** Moves the end of the turns that the subagent outlived, so that its edits fall inside them. */
  subagentEnded(session: string): void {
    const { link, background } = this.#parts
    for (const [guarded, outcome] of this.#outlived) {
      if (guarded.session !== session) continue
      const newest = this.#newest.get(session)
      if (newest !== guarded) this.#outlived.delete(guarded)
      const { deadline, signal } = this.#wait()
      const input = { session, turn: guarded.turn, outcome, deadline, extend: true }
      background.start(
        Promise.all([newest?.report, this.stepReporter.drained(session)]).then(() =>
          link.call('turns/end', input, signal),
        ),
      )
    }
  }

  /** A sync follows each report. It carries what the report could not: a gap, an outcome, the title. */
  #report(guarded: GuardedTurn, request: Promise<unknown>): Promise<void> {
    const { background, sync, onChange } = this.#parts
    this.#reporting.add(guarded)
    onChange()
    guarded.report = background.run(
      request.finally(() => {
        this.#reporting.delete(guarded)
        background.start(sync(guarded.session))
      }),
    )
    return guarded.report
  }

  /** A restore is waited for first, so that the time for the snapshot starts after it. */
  async #admit(guarded: GuardedTurn, step: Step, previousReport: Promise<void> | undefined): Promise<void> {
    const { holds } = this.#parts
    const { session, trigger, stop } = step
    const turn = { session, folder: step.log().header.cwd, isPrompt: trigger === 'user', stop }
    await holds.wait(turn)
    await this.#start(guarded, step, previousReport)
    // A DSH that attached during a restore hears of it only now.
    if (!hasSnapshot(guarded)) await holds.wait(turn)
  }

  async #start(guarded: GuardedTurn, step: Step, previousReport: Promise<void> | undefined): Promise<void> {
    const { dsh, work, link } = this.#parts
    const { deadline, signal } = this.#wait()
    const { turn, trigger } = step
    try {
      const startedAt = Date.now()
      const session = reportSession(step.log(), dsh.home)
      await settledOrAborted(Promise.all([previousReport, this.stepReporter.drained(step.session)]), signal)
      const input = {
        session,
        turn,
        prompt: shorten(step.prompt),
        trigger,
        startedAt,
        instance: link.instance,
        deadline,
        steps: true,
      }
      const { before, gap, note, steps } = await link.insist('turns/start', input, signal)
      if (steps) guarded.steps = 'on'
      if (typeof note === 'string') work.tellModel(step.session, note)
      if (typeof before === 'string') return this.#note(guarded, { state: 'protected' })
      this.#note(guarded, { state: 'unprotected', cause: gap?.reason ?? 'capture-failed', detail: gap?.detail })
      dsh.tellWithoutPage(`turn ${turn} is unprotected. ${gap?.detail ?? 'Its snapshot could not be taken in time.'}`)
    } catch (error) {
      this.#note(guarded, gapAfter(error))
      dsh.tellWithoutPage(`turn ${turn} is unprotected. ${problemOf(error).message}`)
    }
  }

  /** Outside the project, only the file tools' changes are saved. */
  #watchDirectory(guarded: GuardedTurn, { hasLeftProject }: Step): void {
    if (!hasLeftProject || guarded.protection.state !== 'protected') return
    this.#note(guarded, { state: 'partial' })
    this.#parts.dsh.tellWithoutPage(`turn ${guarded.turn} is only partly protected: it works outside its project.`)
  }

  /** The plugin was loaded in the middle of this turn, too late for its snapshot and for its first pre-images. */
  #joinLate(guarded: GuardedTurn): void {
    const { notes, background, sync } = this.#parts
    guarded.stalled = true
    guarded.steps = 'missed'
    this.#note(
      guarded,
      notes.read(guarded.session).get(guarded.turn) ?? { state: 'unprotected', cause: 'not-attached' },
    )
    background.start(sync(guarded.session))
  }

  async #savePreImage(guarded: GuardedTurn, path: string, stop: AbortSignal | undefined): Promise<void> {
    const { dsh, link } = this.#parts
    // A subagent of an earlier turn can write while this turn's snapshot is being taken.
    if (guarded.protection.state === 'saving') await guarded.report
    if (!hasSnapshot(guarded) || stop?.aborted) return
    const { deadline, signal } = this.#wait()
    if (guarded.stalled) {
      // Late by its own word, so an app that wakes up records the miss and never the agent's content.
      link.call('turns/pre-image', { session: guarded.session, path, deadline: 0 }, signal).catch(() => {})
    } else {
      try {
        await link.insist('turns/pre-image', { session: guarded.session, path, deadline }, signal)
        return
      } catch (error) {
        const { code } = problemOf(error)
        guarded.stalled = code === 'not-answering' || code === 'late' || link.state !== 'connected'
      }
    }
    if (guarded.protection.state === 'partial') return
    this.#note(guarded, { state: 'partial' })
    dsh.tellWithoutPage(`turn ${guarded.turn} is only partly protected: a file was changed before it could be saved.`)
  }

  /** The miss is noted on disk, so that the app learns of it whenever the two next meet. */
  #missStep(guarded: GuardedTurn, code?: string): void {
    const { notes, background, sync } = this.#parts
    guarded.stalled ||= code === 'not-answering' || code === 'late'
    if (guarded.steps === 'missed') return
    guarded.steps = 'missed'
    this.#note(guarded, guarded.protection)
    notes.markUnsent(guarded.session)
    background.start(sync(guarded.session))
  }

  #note(guarded: GuardedTurn, protection: Protection): void {
    guarded.protection = protection
    const miss = guarded.steps === 'missed' && hasSnapshot(guarded) && { missedStep: true as const }
    this.#parts.notes.write(guarded.session, guarded.turn, { ...protection, ...miss })
    this.#parts.onChange()
  }

  #wait(): { deadline: number; signal: AbortSignal } {
    const ms = this.#parts.link.turnWaitMs()
    return { deadline: Date.now() + ms - MARGIN_MS, signal: AbortSignal.timeout(ms) }
  }
}

const hasSnapshot = ({ protection }: GuardedTurn): boolean =>
  protection.state === 'protected' || protection.state === 'partial'

function gapAfter(error: unknown): Protection {
  const { code, message } = problemOf(error)
  switch (code) {
    case 'not-answering':
    case 'late':
      return { state: 'unprotected', cause: 'late' }
    case 'not-paired':
    case 'revoked':
    case 'quit':
    case 'not-running':
    case 'update-app':
    case 'update-plugin':
      return { state: 'unprotected', cause: code }
    default:
      return { state: 'unprotected', cause: 'capture-failed', detail: message }
  }
}
