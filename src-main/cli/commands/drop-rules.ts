import type { Command } from 'commander'
import type { Context } from '../context.ts'
import { section } from '../output.ts'

export function addDropRulesCommand(program: Command, context: Context): void {
  program
    .command('drop-rules')
    .description('confirm that deleted ignore files are meant to be gone, which ends their rules')
    .action(async () => {
      const workspace = context.workspace()
      const dropped = await context.withOwner(async ({ call }) => {
        const { missingIgnoreFiles } = await call('workspaces/status', { workspace })
        await call('workspaces/drop-missing-rules', { workspace })
        return missingIgnoreFiles
      })
      context.report({ dropped }, () =>
        dropped.length > 0 ? section('Dropped the rules of:', dropped) : ['No ignore file is missing.'],
      )
    })
}
