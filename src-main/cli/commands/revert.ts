import { type Command, InvalidArgumentError } from 'commander'
import type { Choice } from '../../contract/conflicts.ts'
import { isWithin } from '../../contract/paths.ts'
import type { Plan } from '../../contract/plan.ts'
import { Refused } from '../../contract/refusal.ts'
import type { Input } from '../../contract/routes/index.ts'
import { collect, type Context, notEmpty } from '../context.ts'
import { type PlanOptions, runPlan, toPlanPaths, withPlanOptions } from '../plans/run-plan.ts'

interface RevertOptions extends PlanOptions {
  readonly session?: string
  readonly turn?: number
  readonly step?: number
  readonly keep?: string[]
  readonly takeBack?: string[]
  readonly both?: string[]
}

function fromOne(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.')
  return Number(text)
}

export function addRevertCommand(program: Command, context: Context): void {
  const command = withPlanOptions(program.command('revert'))
    .description('take back the changes between two snapshots, or those of a session, and keep all later work')
    .argument('[from]', 'the snapshot before the changes')
    .argument('[to]', 'the snapshot after them')
    .option('--session <id>', "instead, this session's own changes", notEmpty)
    .option('--turn <number>', 'only this turn of the session', fromOne)
    .option('--step <number>', 'only this step of the turn', fromOne)
    .option('--keep <path>', 'settle the conflicts here for what is there now (repeatable)', collect)
    .option('--take-back <path>', 'settle the conflicts here for what was there before (repeatable)', collect)
    .option('--both <path>', 'settle the conflicting lines here by keeping both (repeatable)', collect)

  function subjectOf(from?: string, to?: string, { session, turn, step }: RevertOptions = {}): Input<'plans/revert'> {
    if (step !== undefined && turn === undefined) return command.error('--step needs --turn')
    if (turn !== undefined && session === undefined) return command.error('--turn needs --session')
    if (session !== undefined && from === undefined) return { session, turn, step }
    if (session === undefined && from !== undefined && to !== undefined)
      return { workspace: context.workspace(), from, to }
    return command.error('Name either two snapshots or a --session')
  }

  command.action((from: string | undefined, to: string | undefined, options: RevertOptions) => {
    const subject = subjectOf(from, to, options)
    const choices = new Map<string, Choice>()
    for (const [choice, typed] of [
      ['keep', options.keep],
      ['revert', options.takeBack],
      ['both', options.both],
    ] as const) {
      for (const path of toPlanPaths(context, typed)) {
        if ((choices.get(path) ?? choice) !== choice) command.error(`"${path || '.'}" is settled in two ways`)
        choices.set(path, choice)
      }
    }
    return runPlan(context, options, async (owner) => {
      let plan = await owner.call('plans/revert', subject)
      // Settling one conflict can bring out another, such as a file's old name being taken.
      for (let settled = 0; ;) {
        const settle = settlementsOf(plan, choices)
        if (settle.length <= settled) break
        settled = settle.length
        plan = await owner.call('plans/revert', { ...subject, settle })
      }
      refuseIdleChoices(plan, choices)
      return plan
    })
  })
}

const covers = (root: string, path: string): boolean => root === '' || isWithin(path, new Set([root]))

/** The most specific path decides. */
function settlementsOf(
  { conflicts }: Plan,
  choices: ReadonlyMap<string, Choice>,
): { path: string; id: string; choice: Choice }[] {
  const deepestFirst = [...choices].sort(([a], [b]) => b.length - a.length)
  return conflicts.flatMap(({ path, id }) => {
    const choice = deepestFirst.find(([root]) => covers(root, path))?.[1]
    return choice ? [{ path, id, choice }] : []
  })
}

/** Someone who types `--keep` for a file with no conflict expects it to stay, and it would not. */
function refuseIdleChoices({ conflicts }: Plan, choices: ReadonlyMap<string, Choice>): void {
  const idle = [...choices.keys()].find((root) => root !== '' && !conflicts.some(({ path }) => covers(root, path)))
  if (idle !== undefined)
    throw new Refused('unknown-path', `"${idle}" has no conflict to settle; --exclude leaves a path as it is.`, [idle])
}
