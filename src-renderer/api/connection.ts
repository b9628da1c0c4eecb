import { EventSourceParserStream } from 'eventsource-parser/stream'
import { create } from 'zustand'
import type { AppEvent } from '../../src-main/contract/events.ts'
import { dropSearch } from '../ask/search.ts'
import { takeDestination } from '../shell/deep-link.ts'
import { reveal } from '../shell/navigation.ts'
import { call, refusalOf } from './client.ts'
import { outdate, outdateAll } from './outdate.ts'
import { keepToken, readToken, takeCode } from './token.ts'

type Progress = Extract<AppEvent, { type: 'progress' }>

interface Connection {
  readonly state: 'connecting' | 'connected' | 'disconnected' | 'signed-out'
  /** The work under way, by workspace. */
  readonly progress: Readonly<Record<string, Progress | undefined>>
}

const RETRY_MS = 1000

export const useConnection = create<Connection>(() => ({ state: 'connecting', progress: {} }))

function receive(event: AppEvent): void {
  if (event.type === 'reveal') return reveal(event)
  if (event.type === 'forgotten') dropSearch()
  if (event.type !== 'progress') return outdate(event)
  useConnection.setState(({ progress }) => ({
    progress: { ...progress, [event.workspace]: event.done < event.total ? event : undefined },
  }))
}

/** Follows the event stream until it ends. `EventSource` cannot send a bearer token. */
async function listen(signal: AbortSignal): Promise<'disconnected' | 'signed-out'> {
  const token = readToken()
  if (token === null) return 'signed-out'
  const response = await fetch('/v1/events', { headers: { authorization: `Bearer ${token}` }, signal })
  if (response.status === 401) return 'signed-out'
  if (!response.ok || !response.body) return 'disconnected'
  useConnection.setState({ state: 'connected' })
  outdateAll()
  dropSearch()
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())
  const reader = events.getReader()
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    if (next.value.data !== '') receive(JSON.parse(next.value.data))
  }
  return 'disconnected'
}

async function signIn(code: string): Promise<void> {
  try {
    keepToken((await call('sign-in', {}, { bearer: code })).token)
  } catch (error) {
    // A spent code is harmless while the tab still has a token, and the stream finds out whether it does.
    console.warn(refusalOf(error).message)
  }
}

let current: AbortController | undefined

/** Signs in with the code in the address, if there is one, goes where the address says, and stays connected. */
export async function connect(): Promise<void> {
  current?.abort()
  const { signal } = (current = new AbortController())
  const destination = takeDestination()
  if (destination) reveal(destination)
  const code = takeCode()
  if (code !== null) await signIn(code)
  while (!signal.aborted) {
    const state = await listen(signal).catch(() => 'disconnected' as const)
    if (signal.aborted) return
    useConnection.setState({ state, progress: {} })
    if (state === 'signed-out') return
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS))
  }
}
