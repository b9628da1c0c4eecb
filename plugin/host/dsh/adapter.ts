// Every call into DSH's host. It tests for members, never for versions, and lets no error through to DSH.
import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { foldersOf } from './folders.ts'
import { canFork, forkBefore, settleFork, withEmptyInbox } from './fork.ts'
import { Lineage } from './lineage.ts'
import { openPageChannel } from './page-channel.ts'
import type { Answer } from './page-channel.ts'
import { describeMessages, isSubagent, outcomeOf, turnOf } from './session-log.ts'
import type { Outcome, SessionLog } from './session-log.ts'
import { canStore, listStored, readStored, writeStored } from './storage.ts'
import { labelOf } from './subagent-log.ts'
import { summarize } from './tool-calls.ts'
import type { CallSummary } from './tool-calls.ts'
import type { HostContext, LiveSession, LogEvent, Services, SessionHeader } from './types.ts'

export interface Step {
  readonly log: () => SessionLog
  readonly session: string
  readonly turn: number
  readonly step: number
  readonly prompt: string
  readonly trigger: string
  /** The session has changed to a directory outside its project, which no snapshot covers. */
  readonly hasLeftProject: boolean
  readonly stop: AbortSignal | undefined
}

export interface FileWrite {
  /** The session at the top, also when a subagent writes. */
  readonly session: string
  readonly path: string
  readonly stop: AbortSignal | undefined
}

export interface ToolUse {
  /** The session at the top. */
  readonly session: string
  /** The session or subagent that makes the call. */
  readonly caller: string
  readonly summary: CallSummary & { readonly subagent?: string }
  readonly stop: AbortSignal | undefined
}

export interface TurnEnd {
  readonly session: string
  readonly turn: number
  readonly outcome: Outcome
}

const logOf = (session: LiveSession, working: boolean): SessionLog => ({
  working,
  header: session.header,
  events: session.snapshotEvents?.() ?? session.events ?? [],
  inherited: session.inheritedEventCount ?? session.header.seedLength ?? 0,
})

export class Dsh {
  /** Resolved as DSH resolves it. */
  readonly home = resolve(
    (process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : '~/.dsh').replace(/^~(?=$|[/\\])/, homedir),
  )
  readonly #ctx: HostContext
  readonly #lineage = new Lineage(this.home, { list: () => this.#headers(), read: (id) => this.#readLog(id) })
  #hasPage = false

  constructor(ctx: HostContext) {
    this.#ctx = ctx
  }

  readonly warn = (error: unknown): void => {
    try {
      this.#ctx.logger?.warn('turnback:', error)
    } catch {
      // A context that is shutting down has nowhere to log to.
    }
  }

  /** Without a page, as in a headless run, the terminal is the only place where the user can learn of a gap. */
  tellWithoutPage(message: string): void {
    if (!this.#hasPage) console.error(`turnback: ${message}`)
  }

  /** Before each step of a session that is not a subagent. DSH waits for it. */
  beforeStep(hook: (step: Step) => Promise<void>): void {
    this.#ctx.on(
      'agent/pre-step',
      async (payload, next) => {
        await this.#contain(async () => {
          const { agent, messages, turn, step, signal } = payload
          const { header } = agent.session
          if (isSubagent(header)) return
          const log = (): SessionLog => logOf(agent.session, true)
          const hasLeftProject = foldersOf(this.#ctx, agent.session).length > 1
          await hook({
            log,
            session: header.id,
            turn,
            step,
            hasLeftProject,
            ...describeMessages(messages),
            stop: signal,
          })
        })
        return next()
      },
      { prepend: true },
    )
  }

  /** Before a file tool changes a path. DSH's own listener never delegates, so ours must come first. */
  beforeFileWrite(hook: (write: FileWrite) => Promise<void>): void {
    for (const event of ['fs/write-intent', 'fs/edit-intent', 'fs/delete-intent'] as const) {
      this.#ctx.on(
        event,
        async (target, call, next) => {
          await this.#contain(async () => {
            const agent = call?.agent ?? this.#service('agents').currentInitiator?.()
            if (!agent) return
            const path = this.#service('fs').processPath(target)
            await hook({ session: await this.#topSession(agent.session.header), path, stop: call?.signal })
          })
          return next()
        },
        { prepend: true },
      )
    }
  }

  /** DSH waits for `hook`. The function that it gives is called when the tool has run, failed or been stopped. */
  aroundTool(hook: (use: ToolUse) => Promise<(() => void) | undefined>): void {
    this.#ctx.on(
      'tools/execute',
      async (call, next) => {
        let after: (() => void) | undefined
        await this.#contain(async () => {
          const session = call.agent?.session
          if (!session) return
          const { header } = session
          const subagent = isSubagent(header) ? (labelOf(logOf(session, true)) || header.id).slice(0, 200) : undefined
          const summary = { ...summarize(call), subagent }
          after = await hook({ session: await this.#topSession(header), caller: header.id, summary, stop: call.signal })
        })
        try {
          return await next()
        } finally {
          void this.#contain(() => after?.())
        }
      },
      { prepend: true },
    )
  }

  onApprovalAsked(listener: (caller: string) => void): void {
    this.#ctx.on('session/event', (session, { type }) => {
      if (type === 'approval/asked') void this.#contain(() => listener(session.header.id))
    })
  }

  /** Subagents are left out of both. A turn's end may be announced twice. */
  onSessionChange(listeners: { turnEnded(end: TurnEnd): void; renamed(session: string): void }): void {
    this.#ctx.on('session/event', (session, event) => {
      if (event.type !== 'turn/end' && event.type !== 'session/title') return
      void this.#contain(() => {
        const { header } = session
        if (isSubagent(header)) return
        if (event.type === 'session/title') listeners.renamed(header.id)
        else listeners.turnEnded({ session: header.id, turn: turnOf(event), outcome: outcomeOf(event) })
      })
    })
    // Where DSH fails to log a turn's end, the agent coming to rest is the only sign of it.
    this.#ctx.on('agent/status', ({ agent, status }) => {
      void this.#contain(() => {
        if (status !== 'idle' || isSubagent(agent.session.header)) return
        const { header, events } = logOf(agent.session, false)
        const last = events.findLast(({ type }) => type === 'turn/start' || type === 'turn/end')
        if (last?.type === 'turn/start')
          listeners.turnEnded({ session: header.id, turn: turnOf(last), outcome: 'stopped' })
      })
    })
  }

  /** When a session is made, or loaded to be shown. A throw here would undo that. */
  onSessionOpen(listener: (header: SessionHeader) => void): void {
    this.#ctx.on('session/created', (session) => void this.#contain(() => listener(session.header)))
  }

  /** When a subagent, at any depth, ends a turn. `session` is the one at the top. */
  onSubagentEnd(listener: (session: string) => void): void {
    this.#ctx.on('session/event', (session, { type }) => {
      if (type !== 'turn/end' || !isSubagent(session.header)) return
      void this.#contain(async () => listener(await this.#topSession(session.header)))
    })
  }

  /** The parents of a working subagent are always live. */
  hasWorkingSubagent(session: string): boolean {
    return this.liveSessions().some(
      (child) =>
        isSubagent(child) &&
        child.parentSession === session &&
        (this.#isWorking(child.id) || this.hasWorkingSubagent(child.id)),
    )
  }

  /** DSH waits for it, for a few seconds, when it exits or reloads the plugin. */
  onDispose(close: () => Promise<void>): void {
    this.#ctx.effect(() => () => this.#contain(close))
  }

  /** Does nothing in a profile that has no page. */
  servePage(answer: Answer): void {
    openPageChannel(this.#ctx, answer, () => (this.#hasPage = true), this.warn)
  }

  isLive(id: string): boolean {
    return this.#ctx.get('sessions')?.get(id) !== undefined
  }

  liveSessions(): SessionHeader[] {
    return this.#service('sessions')
      .list()
      .map((session) => session.header)
  }

  async allSessions(): Promise<Map<string, SessionHeader>> {
    return new Map(this.#lineage.withParents(await this.#headers()).map((header) => [header.id, header]))
  }

  /** Never starts an agent. */
  async read(id: string): Promise<SessionLog> {
    return this.#lineage.complete(await this.#readLog(id))
  }

  canBranch(): boolean {
    const controller = this.#ctx.get('sessionController')
    const canAdopt = controller ?? this.#ctx.get('apiProxy')
    return canFork(controller) || Boolean(canAdopt && canStore(this.#ctx.get('sessionPersistence')))
  }

  /**
   * Writes a session without starting it, since an agent that a plugin creates dies when the plugin reloads.
   * `header` is a copy of one of the host's own; the first `inherited` events are marked as such in the host's way.
   */
  async store(header: SessionHeader, events: readonly LogEvent[], inherited: number): Promise<void> {
    await writeStored(this.#service('sessionPersistence'), header, events, inherited)
  }

  /** `own` follows the inherited events. */
  async storeBranch(
    parent: SessionHeader,
    id: string,
    seed: readonly LogEvent[],
    own: readonly LogEvent[] = [],
  ): Promise<void> {
    const isNewer = this.#ctx.get('sessionController') !== undefined
    const events = isNewer ? withEmptyInbox(seed) : seed
    if (isNewer) this.#lineage.record({ session: id, parent: parent.id })
    const all = [...events, ...own.map((event, index) => ({ ...event, seq: events.length + index }))]
    await this.store({ ...parent, id, createdAt: Date.now(), parentSession: parent.id }, all, events.length)
  }

  /** Makes the host own a stored branch, and lists it in its parent's workspace. */
  adoptBranch(parent: SessionHeader, id: string): Promise<void> {
    return this.#api('create', { sessionId: id, ...this.#placeOf(parent) })
  }

  /** DSH's own fork, for a host that refused the exact cut with `cause`. Gives the id that DSH chose. */
  async fork(parent: SessionLog, turn: number, asked: string, cause: unknown): Promise<string> {
    const controller = this.#ctx.get('sessionController')
    if (!controller || !canFork(controller)) throw cause
    this.warn(cause)
    const session = await forkBefore(controller, parent, turn, this.#placeOf(parent.header))
    this.#lineage.record({ session, parent: parent.header.id, asked })
    return session
  }

  /** The session that `fork` made when `asked` was wanted. */
  forkedFor(asked: string): string | undefined {
    return this.#lineage.madeFor(asked)
  }

  settleFork(parent: SessionLog, id: string): Promise<void> {
    return settleFork(this.#service('sessionController'), parent, id)
  }

  rename(id: string, title: string): Promise<void> {
    return this.#api('rename', { sessionId: id, title })
  }

  prompt(id: string, text: string): Promise<void> {
    return this.#api('prompt', { sessionId: id, mode: 'queue', content: [{ type: 'text', text }] })
  }

  async #api(method: 'create' | 'rename' | 'prompt', payload: object): Promise<void> {
    const controller = this.#ctx.get('sessionController')
    if (controller) {
      if (!controller[method]) throw new Error(`This version of DSH does not let Turnback ${method} a session.`)
      const request = method === 'prompt' ? { requestId: randomUUID(), ...payload } : payload
      await controller[method](request, new AbortController().signal)
      return
    }
    const request = { rpcId: randomUUID(), payload }
    const { result } = await this.#service('apiProxy').sessions[method](request, new AbortController().signal)
    if (!result.ok) throw new Error(result.error.message)
  }

  /** A new session is live before it is stored. */
  async #headers(): Promise<SessionHeader[]> {
    return [...(await listStored(this.#service('sessionPersistence'))), ...this.liveSessions()]
  }

  async #readLog(id: string): Promise<SessionLog> {
    const live = this.#service('sessions').get(id)
    const working = live !== undefined && this.#isWorking(id)
    if (live?.snapshotEvents || live?.events) return logOf(live, working)
    return {
      ...(await readStored(this.#service('sessionPersistence'), id, this.#ctx.get('sessionController'))),
      working,
    }
  }

  #placeOf({ id, cwd }: SessionHeader): object {
    const workspaces = this.#ctx.get('workspaceRegistry')?.list()
    const workspace = workspaces?.find(({ sessionIds }) => sessionIds.includes(id))
    return workspace ? { workspaceId: workspace.id } : { cwd }
  }

  #isWorking(id: string): boolean {
    return this.#service('agents').get(id)?.status === 'running'
  }

  async #topSession(header: SessionHeader): Promise<string> {
    if (!isSubagent(header) || header.parentSession === undefined) return header.id
    return this.#topSession((await this.read(header.parentSession)).header)
  }

  #service<Name extends keyof Services>(name: Name): Services[Name] {
    const service = this.#ctx.get(name)
    if (!service) throw new Error(`This DSH has no "${name}" service.`)
    return service
  }

  /** A throw from a hook would fail the user's turn and lose its prompt. */
  async #contain(work: () => Promise<void> | void): Promise<void> {
    try {
      await work()
    } catch (error) {
      this.warn(error)
    }
  }
}
