import type { Command } from 'commander'
import { collect, type Context } from '../context.ts'
import { type PlanOptions, runPlan, toPlanPaths, withPlanOptions } from '../plans/run-plan.ts'

export function addRestoreCommands(program: Command, context: Context): void {
  withPlanOptions(program.command('restore'))
    .description('return the files to a snapshot, after saving what is there now')
    .argument('<id>', 'the snapshot')
    .argument('[path...]', 'only these files and folders', collect)
    .action((snapshot: string, typed: string[], options: PlanOptions) => {
      const named = toPlanPaths(context, typed)
      const paths = named.length === 0 || named.includes('') ? undefined : named
      return runPlan(context, options, (owner) =>
        owner.call('plans/restore', { workspace: context.workspace(), snapshot, paths }),
      )
    })

  withPlanOptions(program.command('undo'))
    .description('take back the latest restore, rewind, revert or undo')
    .action((options: PlanOptions) =>
      runPlan(context, options, (owner) => owner.call('plans/undo', { workspace: context.workspace() })),
    )
}
