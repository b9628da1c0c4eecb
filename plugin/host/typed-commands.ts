// `/rewind` and `/redo`. They use nothing but the service that other plugins get.
import { parseArgs } from 'node:util'
import type { Card, TypedCommand } from './dsh/extensions.ts'
import type { Outcome, Result, Turnback } from './service-types.ts'
import {
  cardText,
  count,
  describeCleanup,
  describeOutcome,
  describePoints,
  describePreview,
  describeStatus,
  size,
  STOP_ADVICE,
} from './typed-commands-text.ts'

const REWIND_HINT = '[<turn> [--confirm <token>] | status | cleanup]'
const REWIND_USAGE: Card = {
  kind: 'error',
  text: `Usage: /rewind ${REWIND_HINT}\nWith --confirm: --stop, --files, --conversation, --skip 1,2, --outside 3`,
}
const REDO_HINT = '[--stop] [--skip <path>]'
const ADVICE: Readonly<Record<string, string>> = {
  'agent-working': STOP_ADVICE,
  'plan-stale': 'To leave a path out: /rewind … --skip <number>, or /redo --skip <path>',
}
const OPTIONS = {
  confirm: { type: 'string' },
  skip: { type: 'string', multiple: true },
  outside: { type: 'string', multiple: true },
  stop: { type: 'boolean' },
  files: { type: 'boolean' },
  conversation: { type: 'boolean' },
} as const

/** A Chinese keyboard types full-width digits, commas and spaces. */
const wordsOf = (input: string): string[] => input.normalize('NFKC').match(/\S+/g) ?? []

function parse(input: string) {
  try {
    return parseArgs({ args: wordsOf(input), options: OPTIONS, allowPositionals: true })
  } catch {
    return undefined
  }
}

/** A preview numbers its lines from 1. */
const indexesIn = (lists: readonly string[] = []): number[] =>
  lists.flatMap((list) => list.split(',')).map((number) => Number(number) - 1)

function card<Value>(result: Result<Value>, describe: (value: Value) => string[]): Card {
  if (result.ok) return { kind: 'success', text: cardText(describe(result.value)) }
  const { code, message } = result.refusal
  return { kind: 'error', text: cardText([message, ADVICE[code] ?? '']) }
}

const outcomeCard = (result: Result<Outcome>): Card => ({
  ...card(result, describeOutcome),
  ...(result.ok && result.value.failed.length > 0 && { kind: 'error' }),
})

export function typedCommands(turnback: Turnback): TypedCommand[] {
  async function rewind(session: string, input: string): Promise<Card> {
    const parsed = parse(input)
    if (!parsed) return REWIND_USAGE
    const subject = parsed.positionals.join(' ')
    const turn = /^\d+$/.test(subject) ? Number(subject) : undefined
    const { confirm, ...flags } = parsed.values
    if (turn !== undefined && confirm) {
      const { files = false, conversation = false } = flags
      return outcomeCard(
        await turnback.rewind(session, turn, confirm, {
          ...((files || conversation) && { files, conversation }),
          skip: indexesIn(flags.skip),
          outside: indexesIn(flags.outside),
          stopAgents: flags.stop,
        }),
      )
    }
    if (Object.keys(flags).length > 0) return REWIND_USAGE
    if (subject === 'cleanup' && confirm) {
      return card(await turnback.cleanup(confirm), ({ removedSnapshots, freedBytes }) => [
        `Removed ${count(removedSnapshots, 'snapshot')} and freed ${size(freedBytes)}.`,
      ])
    }
    if (confirm !== undefined) return REWIND_USAGE
    if (turn !== undefined) return card(await turnback.preview(session, turn), (plan) => describePreview(turn, plan))
    if (subject === 'cleanup') return card(await turnback.previewCleanup(), describeCleanup)
    if (subject === 'status') return card(await turnback.status(session), describeStatus)
    return subject ? REWIND_USAGE : card(await turnback.points(session), describePoints)
  }

  async function redo(session: string, input: string): Promise<Card> {
    // A path runs up to the next flag, so that one with spaces needs no quotes.
    const flags = input.split(/\s+(?=--s(?:top|kip)\b)/).flatMap((flag) => flag.trim() || [])
    const skipPaths = flags.flatMap((flag) => /^--skip\s+(.+)/s.exec(flag)?.[1] ?? [])
    const stopAgents = flags.includes('--stop')
    if (flags.length > skipPaths.length + Number(stopAgents))
      return { kind: 'error', text: `Usage: /redo ${REDO_HINT}` }
    return outcomeCard(await turnback.redo(session, { stopAgents, skipPaths }))
  }

  return [
    { name: 'rewind', description: 'Rewind files and conversation to before a turn', hint: REWIND_HINT, run: rewind },
    { name: 'redo', description: 'Take back the rewind that made this session', hint: REDO_HINT, run: redo },
  ]
}
