import type { DshCommand } from '../../src-main/contract/dsh.ts'
import type { AppLink } from './app/link.ts'
import { makeBranch } from './branch.ts'
import type { Dsh } from './dsh/adapter.ts'
import type { PageFeed } from './page-feed.ts'
import { problemOf } from './problem.ts'

const REPLY_WAIT_MS = 10_000

/** Returns the function that carries out one event of the app's command stream, and answers it. */
export function commandRunner(dsh: Dsh, link: AppLink, feed: PageFeed): (json: string) => Promise<void> {
  // One branch at a time, so that a repeated command finds the first one's work.
  let branching: Promise<unknown> = Promise.resolve()

  async function carryOut(command: DshCommand): Promise<unknown> {
    switch (command.name) {
      case 'activity':
        return { working: dsh.workingSessions().flatMap(({ id, cwd }) => (cwd ? [{ session: id, folder: cwd }] : [])) }
      case 'branch': {
        const make = (): Promise<unknown> => makeBranch(dsh, command.input)
        return (branching = branching.then(make, make))
      }
      case 'open':
        feed.offer(command.input)
        return null
      default:
        throw new Error('The DSH plugin does not know this command; run "turnback pair" to update it.')
    }
  }

  return async (json) => {
    const command = JSON.parse(json) as DshCommand
    const reply = await carryOut(command).then(
      (value) => ({ ok: true as const, value }),
      (error: unknown) => ({ ok: false as const, message: problemOf(error).message }),
    )
    await link.call('dsh/reply', { command: command.id, reply }, AbortSignal.timeout(REPLY_WAIT_MS))
  }
}
