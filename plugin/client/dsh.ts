// Every call into DSH's page, described by shape. It tests for members, never for versions.
import type { ComponentType } from 'react'
import type { Opening } from '../host/page-contract.ts'
import type { Dictionary, Translate } from './strings.ts'

const NAME = 'turnback'
const TURN_NODE = 'turnback-turn'
const LISTING_WAIT_MS = 15_000

interface Observable<Value> {
  getSnapshot(): Value
  subscribe(listener: () => void): () => void
}

interface Composer {
  readonly state: Observable<{ draft: string; imageIds?: readonly unknown[]; attachmentIds?: readonly unknown[] }>
  setDraft(text: string): void
}

interface TurnStart {
  readonly type: string
  readonly seq: number
  readonly data: { readonly turn: number }
}

interface NodeContext {
  readonly key: string
  readonly id: string
  readonly state?: { readonly turn: number }
  readonly start: { readonly event: TurnStart; readonly location: unknown }
}

interface OptionalServices {
  conversation: { input: { for(scope: unknown): Composer } }
  uiWorkspace: { openSession?(id: string): unknown }
}

export interface PageContext {
  readonly slots: {
    inject(slot: string, register: () => unknown): unknown
    register<Props>(options: object, component: ComponentType<Props>): unknown
  }
  readonly locale: {
    register(namespace: string, dictionaries: Record<string, Dictionary>): () => void
    bind(namespace: string): Translate
  }
  readonly connection: {
    readonly rpc: {
      call(
        channel: string,
        endpoint: string,
        payload: object,
        signal?: AbortSignal,
      ): Promise<{ ok: true; value: unknown } | { ok: false; error: { message: string } }>
    }
  }
  readonly sessions: {
    readonly list: Observable<{ byId: Record<string, unknown> }>
    open?(id: string): unknown
    scope?(id: string): unknown
    binding(id: string): { ctx?: unknown } | undefined
  }
  get<Name extends keyof OptionalServices>(name: Name): OptionalServices[Name] | undefined
  inject(
    names: readonly string[],
    use: (child: { conversationEvents: { register(definition: object): unknown } }) => void,
  ): unknown
  effect(start: () => () => void): unknown
}

export interface SlotProps {
  readonly t: Translate
}

export interface TurnSlotProps extends SlotProps {
  readonly sessionId: string
  readonly node: { readonly data: { readonly turn: number } }
}

/** A throw while the plugin loads would replace DSH's whole page with an error. */
export function contain(work: () => void): void {
  try {
    work()
  } catch (error) {
    console.error('turnback:', error)
  }
}

export class DshPage {
  readonly #ctx: PageContext

  constructor(ctx: PageContext) {
    this.#ctx = ctx
  }

  /** `start` returns what undoes it when the plugin is unloaded. */
  whileLoaded(start: () => () => void): void {
    this.#ctx.effect(start)
  }

  addDictionaries(dictionaries: Record<'en' | 'zh', Dictionary>): void {
    this.whileLoaded(() => this.#ctx.locale.register(NAME, dictionaries))
  }

  /** DSH's own row of actions is missing from failed and stopped turns, so each turn gets a row of ours. */
  addToEveryTurn(component: ComponentType<TurnSlotProps>): void {
    this.#seat('conversation.chat.node', { key: TURN_NODE }, component)
    this.#ctx.inject(['conversationEvents'], (child) =>
      contain(() =>
        child.conversationEvents.register({
          kind: TURN_NODE,
          target: 'chat',
          match: ({ type, data }: TurnStart) =>
            type === 'turn/start' ? { id: String(data.turn), role: 'start' } : null,
          start: (_context: NodeContext, { event }: { event: TurnStart }) => ({ turn: event.data.turn }),
          update: ({ state }: NodeContext) => state,
          buildViewNode: ({ key, id, start, state }: NodeContext) =>
            state
              ? {
                  key,
                  id,
                  kind: TURN_NODE,
                  target: 'chat',
                  anchorSeq: start.event.seq,
                  location: start.location,
                  visibility: 'visible',
                  data: state,
                }
              : null,
        }),
      ),
    )
  }

  /** It stays mounted when the session changes. */
  addOverlay(component: ComponentType<SlotProps>): void {
    this.#seat('shell.overlay', { id: NAME, order: 50 }, component)
  }

  addSettingsSection(component: ComponentType<SlotProps>): void {
    this.#seat('settings.section', { id: NAME, order: 50, label: () => 'Turnback' }, component)
  }

  async callHost(channel: string, name: string, input: object, signal?: AbortSignal): Promise<unknown> {
    const result = await this.#ctx.connection.rpc.call(channel, name, input, signal)
    if (!result.ok) throw new Error(result.error.message)
    return result.value
  }

  /** Shows a session, and fills its composer unless the user has put something there. */
  async open({ session, prompt }: Opening): Promise<void> {
    const { sessions } = this.#ctx
    await this.#listed(session)
    const workspace = this.#ctx.get('uiWorkspace')
    await (workspace?.openSession ? workspace.openSession(session) : sessions.open?.(session))
    if (prompt === '') return
    const composer = this.#ctx
      .get('conversation')
      ?.input.for(sessions.scope?.(session) ?? sessions.binding(session)?.ctx)
    if (!composer) return
    const { draft, imageIds, attachmentIds } = composer.state.getSnapshot()
    if (draft === '' && !(attachmentIds ?? imageIds)?.length) composer.setDraft(prompt)
  }

  #listed(session: string): Promise<void> {
    const { list } = this.#ctx.sessions
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        unsubscribe()
        reject(new Error(`DSH does not list the session ${session}.`))
      }, LISTING_WAIT_MS)
      const look = (): void => {
        if (!list.getSnapshot().byId[session]) return
        clearTimeout(timer)
        unsubscribe()
        resolve()
      }
      const unsubscribe = list.subscribe(look)
      look()
    })
  }

  #seat<Props>(slot: string, options: object, component: ComponentType<Props>): void {
    const { slots } = this.#ctx
    contain(() => slots.inject(slot, () => slots.register({ name: slot, locale: NAME, ...options }, component)))
  }
}
