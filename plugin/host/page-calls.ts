import type { AppLink } from './app/link.ts'
import { redeemCode } from './app/pairing.ts'
import type { Dsh } from './dsh/adapter.ts'
import type { PageCalls, PageReply } from './page-contract.ts'
import type { PageFeed } from './page-feed.ts'
import { numberIn, textIn } from './page-input.ts'
import type { Handlers } from './page-input.ts'
import { snapshotHandlers } from './page-snapshots.ts'
import { planHandlers } from './plan-calls.ts'
import { ProblemError, problemOf } from './problem.ts'
import { protectionOf } from './protection.ts'
import type { SessionSync } from './session-sync.ts'
import type { TurnNotes } from './turn-notes.ts'
import { settledOrAborted } from './waiting.ts'
import type { Background } from './waiting.ts'

const LOGS_WAIT_MS = 10 * 60_000
const CONNECT_WAIT_MS = 20_000

export interface PageParts {
  readonly dsh: Dsh
  readonly link: AppLink
  readonly notes: TurnNotes
  readonly sessions: SessionSync
  readonly feed: PageFeed
  readonly background: Background
}

function handlersFor({ dsh, link, notes, sessions, feed, background }: PageParts): Handlers {
  const reach = (): Promise<void> => link.reach(AbortSignal.timeout(CONNECT_WAIT_MS))
  /** The app must know a session's turns before it is asked about one. */
  const catchUp = (session: string, signal: AbortSignal): Promise<unknown> =>
    settledOrAborted(background.run(sessions.sync(session)), signal)

  const parts = { dsh, link, reach, catchUp, changed: feed.changed }

  return {
    ...planHandlers(parts),
    ...snapshotHandlers(parts),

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

    async reveal(input) {
      const session = textIn(input.session, 'session')
      const turn = input.turn === undefined ? undefined : numberIn(input.turn, 'turn')
      await reach()
      const signal = AbortSignal.timeout(CONNECT_WAIT_MS)
      await catchUp(session, signal)
      return link.insist('window/reveal', { session, turn }, signal)
    },

    'scan-logs': () => link.insist('old-logs/scan', { instance: link.instance }, AbortSignal.timeout(LOGS_WAIT_MS)),

    'migrate-logs': ({ scan }) =>
      link.call('old-logs/apply', { scan: textIn(scan, 'scan') }, AbortSignal.timeout(LOGS_WAIT_MS)),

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
