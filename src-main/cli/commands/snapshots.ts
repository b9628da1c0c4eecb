import type { Command } from 'commander'
import type { Snapshot } from '../../contract/history.ts'
import type { Context } from '../context.ts'
import { describeNoHistory } from '../no-history.ts'
import { timeOf } from '../output.ts'
import { mentionTrouble } from '../trouble.ts'
import { describeUnprotected } from '../wording.ts'

export function addSnapshotCommands(program: Command, context: Context): void {
  program
    .command('snap')
    .description('take a snapshot of the workspace')
    .option('--label <text>', 'a name to find it by')
    .action(async ({ label }: { label?: string }) => {
      const taken = await context.withOwner(async (owner) => {
        await mentionTrouble(owner)
        return owner.call('capture', { workspace: context.workspace(), label })
      })
      context.report(taken, () => [`Took snapshot ${taken.id}.`, ...describeUnprotected(taken.unprotected)])
    })

  program
    .command('log')
    .description("list the workspace's snapshots, newest first")
    .action(async () => {
      const workspace = context.workspace()
      const { snapshots, noHistory } = await context.withOwner(async (owner) => {
        await mentionTrouble(owner)
        const { snapshots } = await owner.call('snapshots/list', { workspace })
        return { snapshots, noHistory: snapshots.length === 0 && (await describeNoHistory(owner, workspace)) }
      })
      context.report({ snapshots }, () => (noHistory ? [noHistory] : snapshots.map(describeSnapshot)))
    })
}

const describeSnapshot = ({ id, time, kind, label }: Snapshot): string =>
  `${id}  ${timeOf(time)}  ${kind.padEnd(8)}  ${label}`.trimEnd()
