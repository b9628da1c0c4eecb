import { randomUUID } from 'node:crypto'
import type { AppLink } from './app/link.ts'
import type { ToolUse } from './dsh/adapter.ts'
import type { Work } from './dsh/work.ts'
import { problemOf } from './problem.ts'
import { settledOrAborted } from './waiting.ts'
import type { Background } from './waiting.ts'

/** A call that comes this soon after another begins where that one ended, with no second look at the files. */
const FOLLOWS_WITHIN_MS = 100

export interface SteppedTurn {
  readonly session: string
  readonly turn: number
  /** `off`: the app wants none, or no more. `missed`: a report failed, so no call waits any longer. */
  steps: 'on' | 'off' | 'missed'
}

export interface StepParts<Turn> {
  readonly link: AppLink
  readonly work: Work
  readonly background: Background
  timeLimit(): { deadline: number; signal: AbortSignal }
  /** `code` is that of the failure. */
  onMiss(turn: Turn, code: string): void
}

interface Call<Turn> {
  readonly owner: Turn
  readonly toolUse: ToolUse
  readonly id: string
  /** The app may have a step for it. */
  isKnown?: boolean
  /** A call with no step ran beside it. */
  isMixed?: boolean
  doubt?: 'approval' | 'background'
  /** Set at its end. */
  deadline?: number
}

/** Reports tool calls as steps. A session's reports go out one at a time, and only a writing call's start is waited for. */
export class StepReporter<Turn extends SteppedTurn> {
  readonly #parts: StepParts<Turn>
  readonly #queues = new Map<string, Promise<void>>()
  readonly #running = new Set<Call<Turn>>()
  /** The app would take these for still running. */
  readonly #unsent = new Set<Call<Turn>>()

  #lastEnd: { readonly call: Call<Turn>; readonly at: number } | undefined

  constructor(parts: StepParts<Turn>) {
    this.#parts = parts
  }

  /** Resolves once all that the session has to report by now is sent, or given up. */
  async drained(session: string): Promise<void> {
    await this.#queues.get(session)
  }

  /** Resolves when the call may run, with the function to call once it has. */
  async beforeCall(owner: Turn, toolUse: ToolUse, modelStep: number): Promise<() => void> {
    const { link, work, timeLimit } = this.#parts
    const call: Call<Turn> = { owner, toolUse, id: randomUUID() }
    const { writes } = toolUse.summary
    const { deadline, signal } = timeLimit()
    const last = this.#lastEnd
    const follows = last?.call.owner === owner && Date.now() - last.at < FOLLOWS_WITHIN_MS ? last.call.id : undefined
    this.#lastEnd = undefined
    const starting = new Promise<void>((mayRun) => {
      void this.#enqueue(owner, async () => {
        if (owner.steps !== 'on') return
        call.isKnown = true
        if (follows) mayRun()
        const { isSlow } = await link.insist('steps/start', { ...inputOf(call), modelStep, deadline, follows }, signal)
        if (isSlow) owner.steps = 'off'
      }).then(mayRun)
    })
    if (!writes) return () => this.#end(call)
    if (owner.steps !== 'missed') await settledOrAborted(settledOrAborted(starting, signal), toolUse.stop)
    for (const other of this.#running)
      if (other.owner.session === owner.session && other.isKnown !== call.isKnown) other.isMixed = call.isMixed = true
    this.#running.add(call)
    const newJobs = work.watchJobs(toolUse.caller)
    return () => {
      if (!newJobs(() => this.#end(call))) return this.#end(call)
      // A job can outlast its turn, so the app hears of it even where it takes no steps.
      call.isKnown = true
      call.doubt = 'background'
      this.#report(call)
    }
  }

  approvalAsked(caller: string): void {
    for (const call of this.#running) {
      if (call.toolUse.caller !== caller || call.doubt) continue
      call.doubt = 'approval'
      this.#report(call)
    }
  }

  resend(): void {
    if (this.#parts.link.state === 'connected') for (const call of this.#unsent) this.#report(call)
  }

  #end(call: Call<Turn>): void {
    const wasAlone = this.#running.delete(call) && this.#running.size === 0
    this.#lastEnd = wasAlone && call.isKnown ? { call, at: Date.now() } : undefined
    call.deadline = this.#parts.timeLimit().deadline
    this.#report(call)
  }

  /** Sends all that is known of the call by then, so that sending it again is safe. */
  #report(call: Call<Turn>): void {
    const { link, timeLimit } = this.#parts
    const { signal } = timeLimit()
    this.#unsent.delete(call)
    void this.#enqueue(call.owner, async () => {
      if (!call.isKnown) return
      const { doubt, deadline, isMixed, owner } = call
      const input = inputOf(call)
      try {
        if (doubt) await link.insist('steps/doubt', { ...input, doubt }, signal)
        const isUnsure = isMixed || owner.steps === 'missed'
        if (deadline)
          await link.insist(
            'steps/end',
            { ...input, deadline, doubt: doubt ?? (isUnsure ? 'unrecorded' : undefined) },
            signal,
          )
      } catch (error) {
        if (!/^(unknown-turn|turn-unprotected)$/.test(problemOf(error).code)) this.#unsent.add(call)
        throw error
      }
    })
  }

  #enqueue(owner: Turn, send: () => Promise<void>): Promise<void> {
    const { background, onMiss } = this.#parts
    const sending = this.drained(owner.session).then(send)
    const sent = background.run(sending.catch((error: unknown) => onMiss(owner, problemOf(error).code)))
    this.#queues.set(owner.session, sent)
    return sent
  }
}

const inputOf = ({ owner: { session, turn }, toolUse, id }: Call<SteppedTurn>) => ({
  session,
  turn,
  call: id,
  ...toolUse.summary,
})
