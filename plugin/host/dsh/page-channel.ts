// The two ways in which DSH lets a page reach a plugin. On both, DSH admits or refuses a request before we see it.
import { CHANNEL, FALLBACK_ENDPOINT } from '../page-contract.ts'
import type { HostContext } from './types.ts'

/** It must not reject. */
export type Answer = (name: string, input: unknown, gone?: AbortSignal) => Promise<unknown>

/** The host's own limit is hundreds of megabytes. */
const MAX_REQUEST_CHARS = 8_000_000

/** Speaks DSH's own envelope, so that the page can use DSH's caller, which also knows the way on Desktop. */
async function answerRequest(request: Request, answer: Answer): Promise<Response> {
  const refuse = (status: number): Response => new Response(null, { status })
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? '')) return refuse(415)
  try {
    const body = await request.text()
    if (body.length > MAX_REQUEST_CHARS) return refuse(413)
    const { type, rpcId, payload } = JSON.parse(body) as Record<string, unknown>
    const { name, input } = payload as Record<string, unknown>
    if (type !== 'client-request' || typeof name !== 'string') return refuse(400)
    const value = await answer(name, input, request.signal)
    return Response.json({ type: 'server-response', rpcId, result: { ok: true, value } })
  } catch {
    return refuse(400)
  }
}

/** Opens each way that the host has; the page finds out which one answers. */
export function openPageChannel(
  ctx: HostContext,
  answer: Answer,
  onOpen: () => void,
  warn: (error: unknown) => void,
): void {
  // Desktop may have no web server.
  ctx.inject(['connection'], (child) => {
    try {
      const close = child.connection.fetch?.register?.({
        path: `/api/${FALLBACK_ENDPOINT}`,
        methods: ['POST'],
        requestBody: 'buffered',
        fetch: (request) => answerRequest(request, answer),
      })
      if (!close) return
      child.effect(() => close)
      onOpen()
    } catch (error) {
      warn(error)
    }
  })
  ctx.inject(['connection', 'webServer'], ({ connection }) => {
    try {
      connection.rpc.handle(
        CHANNEL,
        async (name, input, signal) => ({ ok: true, value: await answer(name, input, signal) }),
        { authority: 'loopback' },
      )
      onOpen()
    } catch (error) {
      // It is known to throw on hosts that have the other way.
      if (!connection.fetch?.register) warn(error)
    }
  })
}
