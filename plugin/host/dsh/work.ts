// DSH's agents and their background jobs: what is at work, how it is stopped, and what joins a step.
import { randomUUID } from 'node:crypto'
import { foldersOf } from './folders.ts'
import type { HostContext, Message, SessionHeader, StepPayload } from './types.ts'

interface Agent {
  readonly status: string
  readonly session: { readonly header: SessionHeader & { readonly delegationDepth?: number } }
  cancel?(cause: { kind: 'user' }, options: { keepInbox: true }): void
}

interface Jobs {
  list?(owner: Agent): readonly { readonly id: string; readonly status: string; readonly ownerSession?: string }[]
  onJobDone?(listener: () => void): () => void
  kill?(id: string, owner: Agent): unknown
}

export interface AgentAtWork {
  readonly session: string
  readonly folder: string
  readonly hasJobs: boolean
}

export class Work {
  readonly #ctx: HostContext
  readonly #warn: (error: unknown) => void
  /** By session. A note that its turn was stopped before waits for the next one. */
  readonly #notes = new Map<string, string[]>()

  constructor(ctx: HostContext, warn: (error: unknown) => void) {
    this.#ctx = ctx
    this.#warn = warn
  }

  /** The agents with a running turn or background job, each subagent before its parent. */
  list(): AgentAtWork[] {
    const depth = ({ session }: Agent): number => session.header.delegationDepth ?? 0
    return (this.#ctx.get('sessions')?.list() ?? [])
      .flatMap(({ header }) => this.#agent(header.id) ?? [])
      .sort((a, b) => depth(b) - depth(a))
      .flatMap((agent) => {
        const { id } = agent.session.header
        const hasJobs = this.#jobsOf(agent).length > 0
        if (!hasJobs && agent.status !== 'running') return []
        return foldersOf(this.#ctx, agent.session).map((folder) => ({ session: id, folder, hasJobs }))
      })
  }

  stopJobs(session: string): void {
    const agent = this.#agent(session)
    if (agent) for (const job of this.#jobsOf(agent)) this.#jobs()?.kill?.(job, agent)
  }

  /** The function that it gives says whether jobs begun since are running. If so, `onDone` follows the last of them. */
  watchJobs(session: string): (onDone: () => void) => boolean {
    const agent = this.#agent(session)
    const running = (): string[] => (agent ? this.#jobsOf(agent) : [])
    const earlier = running()
    return (onDone) => {
      const begun = running().filter((job) => !earlier.includes(job))
      if (begun.length === 0) return false
      const forget = this.#jobs()?.onJobDone?.(() => {
        if (running().some((job) => begun.includes(job))) return
        forget?.()
        onDone()
      })
      return true
    }
  }

  /** As DSH's Stop does it: queued prompts stay. */
  stopTurn(session: string): void {
    this.#agent(session)?.cancel?.({ kind: 'user' }, { keepInbox: true })
  }

  /** When an agent, or a subagent, wakes or ends a turn: its next step is the first of a turn. */
  onTurnBoundary(listener: (session: string) => void): void {
    const tell = (session: () => Agent['session']): void => {
      try {
        listener(session().header.id)
      } catch (error) {
        this.#warn(error)
      }
    }
    this.#ctx.on('agent/status', (change) => tell(() => change.agent.session))
    this.#ctx.on('session/event', (session, { type }) => {
      if (type === 'turn/end') tell(() => session)
    })
  }

  /** For the session's next request. */
  tellModel(session: string, note: string): void {
    this.#notes.set(session, [...(this.#notes.get(session) ?? []), note])
  }

  /** Calls `hook` before each step of every agent, subagents included, and adds the notes to the step. */
  joinSteps(hook: (step: StepPayload) => Promise<void>): void {
    this.#ctx.on(
      'agent/pre-step',
      async (step, next) => {
        await hook(step).catch(this.#warn)
        const decision = (await next()) as { messages?: readonly Message[] }
        try {
          // `agent.inject` would be too late for this step, and a step with no messages makes no request.
          if (!decision.messages?.length || step.signal?.aborted) return decision
          const session = step.agent.session.header.id
          const notes = this.#notes.get(session)
          this.#notes.delete(session)
          return notes ? { ...decision, messages: [...decision.messages, ...notes.map(asContext)] } : decision
        } catch (error) {
          this.#warn(error)
          return decision
        }
      },
      { prepend: true },
    )
  }

  #agent(session: string): Agent | undefined {
    return this.#ctx.get('agents')?.get(session)
  }

  #jobs(): Jobs | undefined {
    return (this.#ctx as { get(name: string): unknown }).get('jobs') as Jobs | undefined
  }

  /** DSH also lists the jobs that belong to no session, and so to no folder. */
  #jobsOf(agent: Agent): string[] {
    return (this.#jobs()?.list?.(agent) ?? [])
      .filter(({ status, ownerSession }) => ownerSession && (status === 'running' || status === 'stopping'))
      .map(({ id }) => id)
  }
}

const asContext = (text: string): object => ({
  id: randomUUID(),
  role: 'user',
  content: [{ type: 'text', text }],
  source: { kind: 'plugin', plugin: 'turnback' },
})
