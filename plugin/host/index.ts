// The host half of the plugin: it joins DSH's hooks, the link to the app and the page's channel.
import { AppLink } from './app/link.ts'
import { commandRunner } from './commands.ts'
import { Dsh } from './dsh/adapter.ts'
import { extendDsh } from './dsh/extensions.ts'
import type { ExtensibleContext } from './dsh/extensions.ts'
import { isSubagent } from './dsh/session-log.ts'
import { Work } from './dsh/work.ts'
import { Holds } from './holds.ts'
import { pageAnswerer } from './page-calls.ts'
import { PageFeed } from './page-feed.ts'
import { createService } from './service.ts'
import { SessionSync } from './session-sync.ts'
import { TurnGuard } from './turn-guard.ts'
import { TurnNotes } from './turn-notes.ts'
import { typedCommands } from './typed-commands.ts'
import { Background, settledOrAborted } from './waiting.ts'

const RECONNECT_MS = 1000
const CATCH_UP_MS = 10_000
/** DSH kills a shutdown that takes five seconds. */
const LAST_REPORTS_MS = 3000

export const name = 'turnback'
/** Only what every profile has: asking for a service that is missing fails DSH's start. */
export const inject = ['agents', 'sessions', 'sessionPersistence', 'fs']

function attach(ctx: ExtensibleContext): void {
  const dsh = new Dsh(ctx)
  const work = new Work(ctx, dsh.warn)
  const holds = new Holds(work)
  const background = new Background(dsh.warn)
  const notes = new TurnNotes(dsh.home, dsh.warn)
  const feed = new PageFeed()
  const link: AppLink = new AppLink({
    dshHome: dsh.home,
    canBranch: () => dsh.canBranch(),
    onCommand: (json) => background.start(runCommand(json)),
    onState: (state) => {
      feed.changed()
      guard.stepReporter.resend()
      if (state === 'connected') background.start(sessions.afterConnect())
      else holds.clear()
    },
  })
  const runCommand = commandRunner(dsh, link, feed, holds)
  const shared = { dsh, link, notes, background, onChange: feed.changed }
  const guard: TurnGuard = new TurnGuard({ ...shared, work, holds, sync: (session) => sessions.sync(session) })
  const sessions = new SessionSync({ ...shared, isReporting: (session, turn) => guard.isReporting(session, turn) })

  // The app is started with DSH, to be ready for the first turn. After that only a turn or a click starts it.
  const timers = [
    setTimeout(() => background.start(link.refresh().then(() => link.launch())), RECONNECT_MS).unref(),
    setInterval(() => void link.refresh(), RECONNECT_MS).unref(),
    setInterval(() => background.start(sessions.catchUp()), CATCH_UP_MS).unref(),
    setInterval(() => guard.stepReporter.resend(), CATCH_UP_MS).unref(),
  ]
  dsh.onDispose(async () => {
    timers.forEach(clearTimeout)
    feed.changed()
    await background.finish(AbortSignal.timeout(LAST_REPORTS_MS))
    link.close()
    holds.clear()
  })

  // The guard holds the turns of all other sessions.
  work.joinSteps(async ({ agent, step, signal: stop }) => {
    const { header } = agent.session
    if (step === 1 && isSubagent(header))
      await settledOrAborted(holds.wait({ session: header.id, folder: header.cwd, stop }), stop)
  })
  dsh.beforeStep((step) => guard.beforeStep(step))
  dsh.beforeFileWrite((write) => guard.beforeFileWrite(write))
  dsh.aroundTool((use) => guard.beforeTool(use))
  dsh.onApprovalAsked((caller) => guard.stepReporter.approvalAsked(caller))
  dsh.onSessionOpen((header) => (isSubagent(header) ? guard.subagentOpened(header) : sessions.warmUp(header)))
  dsh.onSubagentEnd((session) => guard.subagentEnded(session))
  dsh.onSessionChange({
    turnEnded: (end) => guard.turnEnded(end),
    renamed: (session) => background.start(sessions.sync(session)),
  })
  dsh.servePage(pageAnswerer({ ...shared, sessions, feed }))
  const service = createService({ ...shared, sessions, feed })
  extendDsh(ctx, service, typedCommands(service, link), dsh.warn)
}

export function apply(ctx: ExtensibleContext): void {
  try {
    attach(ctx)
  } catch (error) {
    console.error('turnback: the plugin could not start, so no turn is protected.', error)
  }
}
