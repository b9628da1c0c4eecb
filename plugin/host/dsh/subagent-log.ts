// Rewrites events for the copy of a subagent.
import type { SessionLog } from './session-log.ts'
import type { LogEvent } from './types.ts'

/** Narrowest first. */
const SANDBOX_MODES = ['read-only', 'workspace-write', 'danger-full-access']

/** One among its inherited events would be its parent's. */
const descriptorOf = ({ events, inherited }: SessionLog): LogEvent | undefined =>
  events.find(({ type, seq }) => type === 'subagent/descriptor' && seq >= inherited)

export const labelOf = (log: SessionLog): string | undefined =>
  (descriptorOf(log)?.data as { label?: string } | undefined)?.label

const modeOf = (events: readonly LogEvent[]): string =>
  (events.findLast(({ type }) => type === 'sandbox/mode')?.data as { mode: string } | undefined)?.mode ?? ''

/**
 * The subagent's events up to `time`; DSH itself closes a turn that this leaves open. A subagent keeps the sandbox it
 * was born with, so the copy's is narrowed to the one that `session` has now.
 */
export function cutSubagent(child: SessionLog, time: number, session: SessionLog): LogEvent[] {
  const described = descriptorOf(child)?.seq ?? child.inherited
  const end = child.events.findIndex((event) => event.seq > described && event.time > time)
  const events = child.events.slice(0, end < 0 ? undefined : end)
  const mode = modeOf(session.events)
  if (mode && !SANDBOX_MODES.slice(0, SANDBOX_MODES.indexOf(mode) + 1).includes(modeOf(events))) {
    const data = { mode, source: 'delegation' }
    events.push({ type: 'sandbox/mode', seq: events.length, time: events.at(-1)?.time ?? time, data })
  }
  return events
}

/** Replaces session ids wherever the events name them, except in paths, whose files keep their names. */
export function withIds(events: readonly LogEvent[], ids: ReadonlyMap<string, string>): readonly LogEvent[] {
  if (ids.size === 0) return events
  const escaped = [...ids.keys()].map((id) => id.replace(/\W/g, '\\$&'))
  const pattern = new RegExp(`(?<![\\w/\\\\-])(${escaped.join('|')})(?![\\w/-]|\\.\\w)`, 'g')
  const rename = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(pattern, (id) => ids.get(id)!) : value
  return events.map((event) => JSON.parse(JSON.stringify(event, rename)) as LogEvent)
}

/** Hosts that keep a catalog of subagents ignore its inherited entries, so those of `children` are repeated. */
export function catalogAfter(seed: readonly LogEvent[], children: ReadonlySet<string>): LogEvent[] {
  const entries = new Map<string, LogEvent>()
  for (const event of seed) {
    const child = event.type === 'subagent/catalog' ? (event.data as { childId: string }).childId : ''
    if (children.has(child)) entries.set(child, event)
  }
  if (entries.size === 0) return []
  const mark = { type: 'session/end-seed', data: { inherited: true } }
  return [mark, ...entries.values()].map((event, index) => ({ ...event, seq: seed.length + index, time: Date.now() }))
}
