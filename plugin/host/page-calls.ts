import type { Plan } from '../../src-main/contract/plan.ts'
import type { AppLink } from './app/link.ts'
import { redeemCode } from './app/pairing.ts'
import type { Dsh } from './dsh/adapter.ts'
import type { PageCalls, PageReply } from './page-contract.ts'
import type { PageFeed } from './page-feed.ts'
import { ProblemError, problemOf } from './problem.ts'
import { protectionOf } from './protection.ts'
import type { SessionSync } from './session-sync.ts'
import type { TurnNotes } from './turn-notes.ts'
import { settledOrAborted } from './waiting.ts'
import type { Background } from './waiting.ts'

const CONNECT_WAIT_MS = 20_000
const PLAN_WAIT_MS = 120_000
const APPLY_WAIT_MS = 60 * 60_000

export interface PageParts {
  readonly dsh: Dsh
  readonly link: AppLink
  readonly notes: TurnNotes
  readonly sessions: SessionSync
  readonly feed: PageFeed
  readonly background: Background
}

/** Any local program can call the channel, so each field is checked before use. */
type Handlers = {
  readonly [Name in keyof PageCalls]: (
    input: Partial<Record<keyof PageCalls[Name]['input'], unknown>>,
    gone?: AbortSignal,
  ) => Promise<PageCalls[Name]['output']>
}

function textIn(value: unknown, field: string): string {
  if (typeof value !== 'string') throw new ProblemError('bad-request', `"${field}" must be text.`)
  return value
}

function pathsAt({ items }: Plan, indexes: unknown): string[] {
  const refusal = new ProblemError('bad-request', 'Files are chosen by their index in the plan.')
  if (!Array.isArray(indexes)) throw refusal
  return indexes.map((index: unknown) => {
    const item = typeof index === 'number' ? items[index] : undefined
    if (!item) throw refusal
    return item.path
  })
}

function handlersFor({ dsh, link, notes, sessions, feed, background }: PageParts): Handlers {
  const plans = new Map<string, Plan>()
  const reach = (): Promise<void> => link.reach(AbortSignal.timeout(CONNECT_WAIT_MS))

  return {
    async watch({ after }, gone) {
      await feed.changeAfter(typeof after === 'string' ? after : undefined, gone)
      return { revision: feed.revision, link: link.state, opening: feed.opening() !== null }
    },

    'take-opening': async () => feed.takeOpening(),

    async protection(input) {
      const session = textIn(input.session, 'session')
      const protection = await protectionOf(dsh, notes, session, sessions.known(session))
      // If the app knows better, the feed tells the page to ask again.
      background.start(sessions.sync(session))
      return protection
    },

    async plan({ turn, ...input }) {
      const session = textIn(input.session, 'session')
      if (typeof turn !== 'number') throw new ProblemError('bad-request', '"turn" must be a number.')
      await reach()
      const signal = AbortSignal.timeout(PLAN_WAIT_MS)
      await settledOrAborted(background.run(sessions.sync(session)), signal)
      const plan = await link.insist('plans/rewind', { session, turn }, signal)
      for (const { id, expiresAt } of plans.values()) if (expiresAt < Date.now()) plans.delete(id)
      plans.set(plan.id, plan)
      return plan
    },

    async apply(input) {
      const plan = plans.get(textIn(input.plan, 'plan'))
      if (!plan) throw new ProblemError('plan-expired', 'This preview has expired; preview the rewind again.')
      const choice = { exclude: pathsAt(plan, input.unticked), outside: pathsAt(plan, input.outside) }
      const scope = { files: plan.snapshot !== null, conversation: plan.canBranch }
      await reach()
      const request = { plan: plan.id, ...choice, ...scope, instance: link.instance }
      return link.call('plans/apply', request, AbortSignal.timeout(APPLY_WAIT_MS)).catch((error: unknown) => {
        const { code } = problemOf(error)
        if (code !== 'not-running' && code !== 'not-answering') throw error
        throw new ProblemError(
          'cut-short',
          'Turnback stopped during the rewind, so some files may be restored already.',
        )
      })
    },

    async reveal({ turn, ...input }) {
      const session = textIn(input.session, 'session')
      if (typeof turn !== 'number') throw new ProblemError('bad-request', '"turn" must be a number.')
      await reach()
      const signal = AbortSignal.timeout(CONNECT_WAIT_MS)
      await settledOrAborted(background.run(sessions.sync(session)), signal)
      return link.insist('window/reveal', { session, turn }, signal)
    },

    async pair({ code }) {
      await redeemCode(textIn(code, 'code'), dsh.home)
      // An attempt that began before the pairing was written says nothing about it.
      await link.refresh()
      await reach()
      return null
    },

    async connect() {
      await reach()
      return null
    },
  }
}

/** Returns the function that answers the page. It never rejects: a refusal is a value. */
export function pageAnswerer(
  parts: PageParts,
): (name: string, input: unknown, gone?: AbortSignal) => Promise<PageReply<unknown>> {
  const handlers = handlersFor(parts)
  return async (name, input, gone) => {
    try {
      if (!Object.hasOwn(handlers, name)) throw new ProblemError('unknown-route', 'Reload this page and try again.')
      return { ok: true, value: await handlers[name as keyof PageCalls](input ?? {}, gone) }
    } catch (error) {
      return { ok: false, refusal: problemOf(error) }
    }
  }
}
