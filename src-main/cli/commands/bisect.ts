import { type Command, InvalidArgumentError } from 'commander'
import { STOP_SIGNALS } from '../../app/ownership.ts'
import {
  type BisectProgress,
  type BisectResult,
  type BisectRun,
  type Culprit,
  DEFAULT_RUN_SECONDS,
  MAX_RUN_SECONDS,
} from '../../contract/bisect.ts'
import type { Session } from '../../contract/history.ts'
import { counted } from '../../contract/words/amounts.ts'
import { type Context, notEmpty } from '../context.ts'
import { section, tell } from '../output.ts'

const SHOWN_LINES = 20

export function addBisectCommand(program: Command, context: Context): void {
  program
    .command('bisect')
    .description('find the first snapshot on which a command fails, by running it in a temporary copy of the workspace')
    .argument('<good>', 'the id of a snapshot on which the command passes')
    .argument('<bad>', 'the id of a later snapshot on which it fails')
    .requiredOption(
      '--run <command>',
      'the shell command to try, such as "npm test"; exit code 0 means that it passes',
      (line) => notEmpty(line.trim()) && line,
    )
    .option(
      '--timeout <seconds>',
      'count a run that takes longer than this as failed',
      parseSeconds,
      DEFAULT_RUN_SECONDS,
    )
    .option('--ignored', "test with each snapshot's own git-ignored data, in place of today's")
    .action(async (good: string, bad: string, options: { run: string; timeout: number; ignored?: true }) => {
      const { bisect } = await import('../../history/bisect/bisect.ts')
      const { Leases } = await import('../../history/bisect/leases.ts')
      // Read first, so that a failure here cannot cost the result of a long search.
      const { sessions } = await context.withOwner((owner) =>
        owner.call('timeline', { workspace: context.workspace() }),
      )
      const stop = new AbortController()
      for (const signal of STOP_SIGNALS) process.on(signal, () => stop.abort())
      // It runs here and not in the app, so it has the user's environment, and DSH can use the store between runs.
      const result = await bisect({
        workspace: context.workspace(),
        good,
        bad,
        command: options.run,
        timeoutSeconds: options.timeout,
        ignored: options.ignored,
        call: (name, input) => context.withOwner((owner) => owner.call(name, input)),
        leases: new Leases(context.installation.dataFolder),
        environment: process.env,
        signal: stop.signal,
        onProgress: (progress) => tell(describeProgress(progress)),
      })
      context.report(result, () => describeResult(result, sessions))
    })
}

function parseSeconds(argument: string): number {
  const seconds = Number(argument)
  if (seconds > 0 && seconds <= MAX_RUN_SECONDS) return seconds
  throw new InvalidArgumentError(`It is a number of seconds, above 0 and up to ${MAX_RUN_SECONDS}.`)
}

function describeRun({ isAltered, verdict, timedOut, exitCode, ms, output }: BisectRun): string[] {
  const end = timedOut ? 'out of time' : exitCode === null ? 'killed' : `exit ${exitCode}`
  const lines = output.trim() === '' ? [] : output.trimEnd().split(/\r?\n|\r/)
  return [
    ...lines.slice(-SHOWN_LINES).map((line) => `  | ${line.replaceAll('\t', '  ')}`),
    `  ${verdict} (${end}, ${(ms / 1000).toFixed(1)} s)${isAltered ? ', without the work that was taken back' : ''}`,
  ]
}

function describeProgress({ runs, runsLeft, current }: BisectProgress): string[] {
  if (!current) return runs.slice(-1).flatMap(describeRun)
  if (current.phase === 'running') return []
  return [`Testing ${current.snapshot} (run ${runs.length + 1} of at most ${runs.length + runsLeft})`]
}

function describeCause({ turn, step, authors }: Culprit, sessions: readonly Session[]): string[] {
  if (turn) {
    const title = sessions.find(({ id }) => id === turn.session)?.title
    return [
      `Turn ${turn.turn} of ${title ? JSON.stringify(title) : 'an untitled session'}: ${turn.prompt}`,
      ...(step ? [`Step ${step.number} (${step.tool}): ${step.command}`] : []),
      ...(authors.every((author) => 'step' in author) ? [] : ['The change may also have come from outside DSH.']),
    ]
  }
  if (authors.every(({ kind }) => kind === 'outside')) return ['The change was made outside DSH.']
  if (authors.every(({ kind }) => kind === 'restore')) return ['The change was made by a restore.']
  return ['The change cannot be put down to one turn.']
}

function describeResult(result: BisectResult, sessions: readonly Session[]): string[] {
  const { firstBad, lastGood, runs } = result
  return [
    `The first bad snapshot is ${firstBad}, found in ${counted(runs.length, 'run')}.`,
    ...describeCause(result, sessions),
    ...(result.wasBroughtBack ? ['The fault was gone for a while, until a restore brought it back.'] : []),
    ...section(
      'This may be wrong, because it or the snapshot before it was tested without these files:',
      result.notHeld,
    ),
    `See what changed: turnback diff ${lastGood} ${firstBad} --patch`,
    `Get a copy of it: turnback export ${firstBad} FOLDER`,
    ...section(
      'These broke it too, but were taken back:',
      result.passedOver.map((each) => `${each.firstBad}  ${describeCause(each, sessions)[0]}`),
    ),
    ...(result.skipsIgnored ? ['Changes to ignored data were left out. Add --ignored to test them too.'] : []),
    ...section('Copied from the workspace as they are now:', result.borrowed),
    ...section('Left out, as build output or caches:', result.leftOut),
  ]
}
