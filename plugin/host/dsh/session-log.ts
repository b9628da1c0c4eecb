// Reads turns, prompts and lineage out of a session's events.
import type { TurnState } from '../../../src-main/contract/history.ts'
import type { LogEvent, Message, SessionHeader } from './types.ts'

export type Outcome = Exclude<TurnState, 'running'>

export interface SessionLog {
  readonly header: SessionHeader
  readonly events: readonly LogEvent[]
  /** How many of the events came from its parent. */
  readonly inherited: number
  /** Whether its agent is running now. */
  readonly working: boolean
}

export interface LoggedTurn {
  readonly turn: number
  readonly startedAt: number
  readonly prompt: string
  readonly trigger: string
  /** Left out while it runs. */
  readonly outcome?: Outcome
  readonly inherited: boolean
}

export interface InboxSplice {
  readonly target: string
  readonly start: number
  readonly removedCount?: number
  readonly inserted: readonly Message[]
  readonly outcome?: string
}

const OUTCOMES: Readonly<Record<string, Outcome>> = {
  completed: 'completed',
  'max-tokens': 'completed',
  aborted: 'stopped',
  interrupted: 'interrupted',
}

/** Each holds a whole value, so the last one of a type is in force. */
export const PERMISSION_EVENTS = ['permission/preset', 'sandbox/mode', 'approval/policy']

export const turnOf = (event: LogEvent): number => (event.data as { turn: number }).turn

export const outcomeOf = (end: LogEvent): Outcome =>
  OUTCOMES[(end.data as { reason: { kind: string } }).reason.kind] ?? 'failed'

export const isSubagent = (header: SessionHeader): boolean => header.origin === 'subagent'

/** Injected context also arrives as user messages; only the source tells a real prompt from it. */
export function describeMessages(messages: readonly Message[]): Pick<LoggedTurn, 'prompt' | 'trigger'> {
  const typed = messages.find((message) => message.source.kind === 'user')
  const texts = typed?.content.flatMap((block) => (block.type === 'text' ? [block.text] : []))
  // Turnback's own notes wait in the inbox and never start a turn.
  const source = (typed ?? messages.find((message) => message.source.plugin !== 'turnback'))?.source
  return { prompt: texts?.join('') ?? '', trigger: source?.plugin ?? source?.kind ?? 'unknown' }
}

/** DSH logs no end for a turn that is stopped before the model begins to answer, so a missing end can mean that. */
export function turnsOf({ events, inherited, working }: SessionLog): LoggedTurn[] {
  const turns: { start: LogEvent; messages: Message[]; end?: LogEvent }[] = []
  const inbox: Record<string, Message[]> = {}
  for (const event of events) {
    const last = turns.at(-1)
    const open = last?.end ? undefined : last
    if (event.type === 'turn/start') turns.push({ start: event, messages: [] })
    else if (event.type === 'turn/end' && open) open.end = event
    else if (event.type === 'user/message') open?.messages.push(event.data as Message)
    else if (event.type === 'agent/inbox/spliced') {
      // A turn stopped before its first step took its prompt from the inbox, but never logged it as a message.
      const { target, start, removedCount = 0, inserted, outcome } = event.data as InboxSplice
      const removed = (inbox[target] ??= []).splice(start, removedCount, ...inserted)
      if (outcome === undefined && inserted.length === 0) open?.messages.push(...removed)
    }
  }
  return turns.map(({ start, messages, end }, index) => ({
    turn: turnOf(start),
    startedAt: start.time,
    ...describeMessages(messages),
    outcome: end ? outcomeOf(end) : working && index === turns.length - 1 ? undefined : 'stopped',
    inherited: start.seq < inherited,
  }))
}

export function titleOf(events: readonly LogEvent[]): string | undefined {
  return (events.findLast((event) => event.type === 'session/title')?.data as { title: string } | undefined)?.title
}

/** The session it was branched or forked from, and the first turn that is its own. */
export function parentOf({ header, events, inherited }: SessionLog): { session: string; turn: number } | undefined {
  if (header.parentSession === undefined) return undefined
  const last = events.findLast((event) => event.type === 'turn/start' && event.seq < inherited)
  return { session: header.parentSession, turn: last ? turnOf(last) + 1 : 1 }
}

/** The event that begins `turn`, or that turn's `step`. */
export const startEvent = ({ events }: SessionLog, turn?: number, step?: number): LogEvent | undefined =>
  events.find(
    (event) =>
      event.type === (step ? 'step/start' : 'turn/start') &&
      turnOf(event) === turn &&
      (!step || (event.data as { step: number }).step === step),
  )

/**
 * Everything before `turn` or its `step`, followed by the permissions that the session has now: those at the cut may
 * be wider. Undefined when the log has no such place.
 */
export function seedBefore(log: SessionLog, turn: number, step?: number): LogEvent[] | undefined {
  const { events } = log
  const start = startEvent(log, turn, step)
  if (!start) return undefined
  const cut = events.indexOf(start)
  const seed = events.slice(0, cut)
  if (step) seed.push({ type: 'turn/end', seq: cut, time: start.time, data: { turn, reason: { kind: 'interrupted' } } })
  for (const type of PERMISSION_EVENTS) {
    const current = events.findLast((event) => event.type === type)
    if (current && current.seq >= cut) seed.push({ ...current, seq: seed.length })
  }
  return seed
}
