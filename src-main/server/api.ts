import { type Context, Hono } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { z } from 'zod'
import type { DshCommand } from '../contract/dsh.ts'
import { Refused } from '../contract/refusal.ts'
import { type RouteName, routes } from '../contract/routes/index.ts'
import { id } from '../contract/routes/route.ts'
import { parseRequest } from '../contract/routes/validation.ts'
import type { DshConnections } from '../dsh/connections.ts'
import { admit, identifyCaller, type Served } from './admission.ts'
import type { Credentials } from './credentials.ts'
import { eventStream } from './event-stream.ts'
import type { Events } from './events.ts'

const MIB = 1024 * 1024
/** These carry lists of paths or hunks, or whole prompts. */
const BULKY: ReadonlySet<RouteName> = new Set([
  'cards/word',
  'plans/restore',
  'plans/apply',
  'preferences/change',
  'prompts/send',
  'review/authors',
  'review/mark',
  'sessions/sync',
  'turns/start',
  'dsh/reply',
])

const commandsQuery = z.object({ instance: id, canBranch: z.stringbool() })

export interface ApiParts {
  readonly credentials: Credentials
  readonly events: Events
  readonly dsh: DshConnections
  readonly handle: (name: RouteName, input: unknown) => Promise<unknown>
  /** Ends every stream. */
  readonly closing: AbortSignal
}

async function readBody(context: Context): Promise<unknown> {
  try {
    const text = await context.req.text()
    return text === '' ? {} : JSON.parse(text)
  } catch {
    throw new Refused('bad-request', "The request's body is not JSON.")
  }
}

/** Everything under `/v1`. */
export function createApi({ credentials, events, dsh, handle, closing }: ApiParts): Hono<Served> {
  const api = new Hono<Served>()

  for (const name of Object.keys(routes) as RouteName[]) {
    const maxMib = BULKY.has(name) ? 32 : 1
    const limitBody = bodyLimit({
      maxSize: maxMib * MIB,
      onError() {
        throw new Refused('too-large', `The request's body is over ${maxMib} MiB.`)
      },
    })
    api.post(
      `/${name}`,
      (context, next) => {
        admit(context, credentials, name)
        // Node holds a body to its declared length. The limiter builds a web stream, which doubles a small request's cost.
        return Number(context.req.header('content-length')) <= maxMib * MIB ? next() : limitBody(context, next)
      },
      async (context) => context.json({ ok: true, value: await handle(name, await readBody(context)) }),
    )
  }

  api.get('/events', (context) => {
    const caller = identifyCaller(context, credentials)
    return eventStream(context, caller.kind === 'plugin' ? [closing, caller.revoked] : [closing], events.subscribe)
  })

  api.get('/dsh/commands', (context) => {
    const caller = identifyCaller(context, credentials)
    if (caller.kind !== 'plugin') throw new Refused('forbidden', 'Only a paired DSH may take commands.')
    const { instance, canBranch } = parseRequest(commandsQuery, context.req.query())
    return eventStream<DshCommand>(context, [closing, caller.revoked], (stream) =>
      dsh.attach({ id: instance, home: caller.pairing.dshHome, canBranch }, stream),
    )
  })

  api.all('/*', (context) => {
    identifyCaller(context, credentials)
    throw new Refused('unknown-route', `There is no route ${context.req.method} ${context.req.path}.`)
  })

  return api
}
