import type { Command } from 'commander'
import type { AppStatus } from '../../contract/app.ts'
import type { WorkspaceStatus } from '../../contract/history.ts'
import { Refused } from '../../contract/refusal.ts'
import type { Context } from '../context.ts'
import { assertFolder } from '../folder.ts'
import { counted, section, timeOf } from '../output.ts'
import type { Owner } from '../owner.ts'
import { describeUnprotected } from '../wording.ts'

interface Status extends AppStatus, Omit<WorkspaceStatus, 'workspace'> {
  /** Null when no app is running. */
  readonly running: { readonly url: string; readonly pid: number } | null
  /** Null when the folder has no history. */
  readonly workspace: WorkspaceStatus['workspace'] | null
}

export function addStatusCommand(program: Command, context: Context): void {
  program
    .command('status')
    .description('show the app, its pairings, and how well the workspace is protected')
    .action(async () => {
      const status = await context.withOwner((owner) => readStatus(owner, context.workspace()))
      context.report(status, () => [...describeApp(status), '', ...describeWorkspace(status, context.workspace())])
    })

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

async function readStatus({ link, call }: Owner, workspace: string): Promise<Status> {
  const app = { ...(await call('app/status', {})), running: link && { url: link.url, pid: link.pid } }
  try {
    return { ...app, ...(await call('workspaces/status', { workspace })) }
  } catch (error) {
    if (!(error instanceof Refused && error.refusal.code === 'unknown-workspace')) throw error
    assertFolder(workspace)
    return {
      ...app,
      workspace: null,
      snapshots: 0,
      sessions: [],
      unprotected: [],
      excluded: [],
      missingIgnoreFiles: [],
    }
  }
}

function describeApp({ version, running, dataFolder, pairings, attached }: Status): string[] {
  const isAttached = (dshHome: string): boolean => attached.some(({ home }) => home === dshHome)
  return [
    `Turnback ${version} is ${running ? `running at ${running.url} (process ${running.pid})` : 'not running'}.`,
    `Its data is in ${dataFolder}.`,
    ...(pairings.length > 0
      ? pairings.map(({ dshHome }) => `Paired with DSH in ${dshHome} (${isAttached(dshHome) ? '' : 'not '}attached).`)
      : ['No DSH is paired, so turns are not protected; run "turnback pair".']),
  ]
}

function describeWorkspace(status: Status, folder: string): string[] {
  const { workspace, snapshots, sessions } = status
  if (!workspace) return [`${folder} has no snapshots; "turnback snap" takes one.`]
  return [
    `${workspace.path} has ${counted(snapshots, 'snapshot')} and ${counted(sessions.length, 'session')}.`,
    ...(workspace.missing ? ['The folder itself is gone.'] : []),
    ...(workspace.lastSnapshotAt === null ? [] : [`The latest is from ${timeOf(workspace.lastSnapshotAt)}.`]),
    ...describeUnprotected(status.unprotected),
    ...section('Kept out by your ignore files and settings:', status.excluded),
    ...section('Ignore files that are gone, whose rules hold until "turnback drop-rules":', status.missingIgnoreFiles),
  ]
}
