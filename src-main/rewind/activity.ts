import { Refused } from '../contract/refusal.ts'
import { canonical } from '../engine/disk/disk.ts'
import type { Reader } from '../engine/store/database.ts'
import type { Tracker } from '../engine/workspace/tracker.ts'
import { holds } from '../engine/workspace/work-queue.ts'
import { runningTurns } from '../history/turns.ts'
import type { DshGateway } from './dsh-gateway.ts'

const ACTIVITY_TIMEOUT_MS = 3000

/** A DSH that is gone is not at work. */
export async function isAnyWorking(reader: Reader, dsh: DshGateway, { id, root }: Tracker): Promise<boolean> {
  const isWorking = async (instance: string): Promise<boolean> => {
    try {
      const { working } = await dsh.send(instance, 'activity', {}, ACTIVITY_TIMEOUT_MS)
      return working.map(({ folder }) => canonical(folder)).some((folder) => holds(root, folder) || holds(folder, root))
    } catch {
      // A DSH too busy to answer is judged by what it last reported.
      const isAttached = dsh.attached().some((attached) => attached.id === instance)
      return isAttached && (await runningTurns(reader, id)).some((turn) => turn.instance === instance)
    }
  }
  const answers = await Promise.all(dsh.attached().map((instance) => isWorking(instance.id)))
  return answers.includes(true)
}

/** An agent at work would write over a restore, or have its files pulled from under it. */
export async function refuseWhileWorking(reader: Reader, dsh: DshGateway, tracker: Tracker): Promise<void> {
  if (await isAnyWorking(reader, dsh, tracker))
    throw new Refused('agent-working', 'An agent is still working in this folder, so stop it in DSH first.')
}
