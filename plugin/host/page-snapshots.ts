// The page's calls about a session's snapshots. The folder always comes from DSH's record of the session.
import type { AppLink } from './app/link.ts'
import type { Dsh } from './dsh/adapter.ts'
import { turnsOf } from './dsh/session-log.ts'
import { textIn } from './page-input.ts'
import type { Handlers } from './page-input.ts'
import { ProblemError } from './problem.ts'

const PLAN_WAIT_MS = 120_000

export interface CallParts {
  readonly dsh: Dsh
  readonly link: AppLink
  reach(): Promise<void>
  catchUp(session: string, signal: AbortSignal): Promise<unknown>
  /** Tells every page to fetch again what it shows. */
  changed(): void
}

export const patience = (): AbortSignal => AbortSignal.timeout(PLAN_WAIT_MS)

export async function folderOf(dsh: Dsh, session: unknown): Promise<string> {
  const { cwd } = (await dsh.read(textIn(session, 'session'))).header
  if (!cwd) throw new ProblemError('missing-folder', 'This session has no folder.')
  return cwd
}

export function snapshotHandlers({
  dsh,
  link,
  reach,
  catchUp,
  changed,
}: CallParts): Handlers<'prompts' | 'rewound' | 'snapshots' | 'capture' | 'hide' | 'preview-cleanup' | 'cleanup'> {
  const announce = <Value>(value: Value): Value => (changed(), value)
  return {
    prompts: async ({ session }) =>
      turnsOf(await dsh.read(textIn(session, 'session'))).map(({ turn, prompt, trigger }) => ({
        turn,
        prompt,
        trigger,
      })),

    rewound: async ({ session }) =>
      (await link.call('sessions/points', { session: textIn(session, 'session') }, patience())).rewind,

    async snapshots(input) {
      const session = textIn(input.session, 'session')
      await reach()
      const signal = patience()
      await catchUp(session, signal)
      const { workspace, snapshots } = await link.call('sessions/snapshots', { session }, signal)
      const { unprotected } = await link.call('workspaces/status', { workspace }, signal)
      return { snapshots, unprotected, quota: await link.call('storage/quota', {}, signal) }
    },

    async capture({ session, label }) {
      const request = { workspace: await folderOf(dsh, session), label: textIn(label, 'label') }
      await reach()
      return announce(await link.call('capture', request, patience()))
    },

    async hide({ session, snapshot }) {
      const request = { workspace: await folderOf(dsh, session), snapshot: textIn(snapshot, 'snapshot') }
      return announce(await link.insist('snapshots/hide', request, patience()))
    },

    'preview-cleanup': () => link.insist('cleanup/preview', {}, patience()),

    cleanup: async ({ preview }) =>
      announce(await link.call('cleanup/apply', { preview: textIn(preview, 'preview') }, patience())),
  }
}
