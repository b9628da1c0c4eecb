import { resolve } from 'node:path'
import pLimit from 'p-limit'
import type { Handlers, Parsed } from '../../contract/routes/index.ts'
import type { DshLocation } from './dsh-profiles.ts'
import type { Pairings } from './pairings.ts'
import { copyPlugin, removePluginCopy } from './plugin-copy.ts'

export type PairingRouteName = 'pairings/pair' | 'pairings/unpair' | 'pairings/redeem' | 'pairings/revoke'

export function pairingHandlers(
  pairings: Pairings,
  pluginFolder: string,
  defaultDshHome: string,
): Handlers<PairingRouteName> {
  // Two runs of pnpm in one profile would undo each other.
  const inTurn = pLimit(1)
  const locate = (input: Parsed<'pairings/pair'>): DshLocation => ({
    dshHome: resolve(input.dshHome ?? defaultDshHome),
    searchPath: input.searchPath ?? process.env.PATH ?? '',
  })

  return {
    'pairings/pair': (input) =>
      inTurn(async () => {
        const { installPlugin } = await import('./dsh-profiles.ts')
        const location = locate(input)
        const pairing = pairings.pair(location.dshHome)
        copyPlugin(pluginFolder, location.dshHome)
        return { pairing, ...(await installPlugin(location)) }
      }),

    'pairings/unpair': (input) =>
      inTurn(async () => {
        const { uninstallPlugin } = await import('./dsh-profiles.ts')
        const location = locate(input)
        const revoked = pairings.find(location.dshHome) ?? null
        if (revoked) pairings.revoke(revoked.id)
        const outcome = await uninstallPlugin(location)
        if (outcome.profiles.every(({ removed }) => removed)) removePluginCopy(location.dshHome)
        return { revoked, ...outcome }
      }),

    async 'pairings/redeem'({ dshHome }) {
      pairings.pair(resolve(dshHome))
      return null
    },

    async 'pairings/revoke'({ pairing }) {
      pairings.revoke(pairing)
      return null
    },
  }
}
