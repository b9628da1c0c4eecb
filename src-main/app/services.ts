import type { CoreRouteName, Handlers } from '../contract/routes/index.ts'
import { createDshConnections, type DshConnections } from '../link/dsh-connections.ts'
import { createEvents, type Events } from '../link/events.ts'
import { type PairingRouteName, pairingHandlers } from '../link/pairing/handlers.ts'
import { openPairings, type Pairings } from '../link/pairing/pairings.ts'
import { openCore } from '../rewind/core.ts'
import type { Installation } from './installation.ts'
import { readSettings, readSettingsOrDefaults } from './settings.ts'

export type ServiceRouteName = CoreRouteName | PairingRouteName | 'app/status'

/** All that the store's owner can do without a server. */
export interface Services {
  readonly handlers: Handlers<ServiceRouteName>
  readonly pairings: Pairings
  readonly events: Events
  readonly dsh: DshConnections
  close(): Promise<void>
}

/** The caller holds the owner's lock. */
export async function openServices(installation: Installation, onError: (error: unknown) => void): Promise<Services> {
  const { version, dataFolder, dshHome, launch, workerFolder, pluginFolder } = installation
  const events = createEvents()
  const onChange = (): void => events.emit({ type: 'app' })
  const dsh = createDshConnections(onChange)
  const pairings = openPairings({
    dataFolder,
    describeApp: () => ({ dataFolder, launch, turnWaitMs: readSettingsOrDefaults(dataFolder).turnWaitMs }),
    onChange,
  })
  const core = await openCore({
    dataFolder,
    workerFolder,
    settings: () => readSettings(dataFolder),
    dshHomes: () => [dshHome, ...pairings.list().map((pairing) => pairing.dshHome)],
    dsh,
    emit: events.emit,
    onError,
  })

  return {
    handlers: {
      ...core.handlers,
      ...pairingHandlers(pairings, pluginFolder, dshHome),
      'app/status': async () => ({ version, dataFolder, dshHome, pairings: pairings.list(), attached: dsh.attached() }),
    },
    pairings,
    events,
    dsh,
    close: () => core.close(),
  }
}
