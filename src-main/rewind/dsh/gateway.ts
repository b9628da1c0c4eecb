import type { DshCommands, DshInstance } from '../../contract/dsh.ts'
import { canonical } from '../../engine/disk/disk.ts'
import type { StoredSession } from '../../history/records/sessions.ts'

/** How the app reaches the DSH processes that are attached right now. */
export interface DshGateway {
  attached(): readonly DshInstance[]
  /** Rejects when the plugin refuses, disconnects, answers nonsense or takes longer than `timeoutMs`. */
  send<Name extends keyof DshCommands>(
    instance: string,
    name: Name,
    input: DshCommands[Name]['input'],
    timeoutMs: number,
  ): Promise<DshCommands[Name]['output']>
}

export const instancesOf = (dsh: DshGateway, home: string): DshInstance[] =>
  dsh.attached().filter((instance) => canonical(instance.home) === canonical(home))

/** A DSH that has the session's log and can branch it, the one that asks if it can. */
export function findBrancher(dsh: DshGateway, session: StoredSession, preferred?: string): DshInstance | undefined {
  const asking = dsh.attached().filter(({ id }) => id === preferred)
  return [...instancesOf(dsh, session.dshHome), ...asking].findLast(({ canBranch }) => canBranch)
}
