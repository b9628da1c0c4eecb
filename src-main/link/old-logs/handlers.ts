import { randomUUID } from 'node:crypto'
import pLimit from 'p-limit'
import type { OldLog, OldLogScan } from '../../contract/old-logs.ts'
import { Refused } from '../../contract/refusal.ts'
import type { Handlers } from '../../contract/routes/index.ts'
import type { oldLogRoutes } from '../../contract/routes/old-logs.ts'
import { type DshGateway, instancesOf } from '../../rewind/dsh/gateway.ts'
import type { Found } from './migration.ts'

const SCAN_LIFETIME_MS = 5 * 60_000
const ANSWER_TIMEOUT_MS = 10_000

export type OldLogRouteName = keyof typeof oldLogRoutes

export function oldLogHandlers(dsh: DshGateway): Handlers<OldLogRouteName> {
  const scans = new Map<string, { scan: OldLogScan; found: Found[] }>()
  // One log in memory at a time, and never two writers of the same one.
  const inTurn = pLimit(1)

  async function loadedIn(dshHome: string): Promise<ReadonlySet<string>> {
    const asked = instancesOf(dsh, dshHome).map(({ id }) => dsh.send(id, 'loaded', {}, ANSWER_TIMEOUT_MS))
    const answers = await Promise.all(asked).catch(() => {
      throw new Refused('dsh-not-attached', 'A running DSH did not say which sessions it has open; restart or stop it.')
    })
    return new Set(answers.flatMap(({ sessions }) => sessions))
  }

  async function offerScan(dshHome: string): Promise<OldLogScan> {
    const { scanHome } = await import('./migration.ts')
    const { checked, found } = await inTurn(() => scanHome(dshHome, () => loadedIn(dshHome)))
    for (const { scan } of scans.values()) if (scan.expiresAt <= Date.now()) scans.delete(scan.id)
    const logs = found.map(({ log }) => log)
    const scan = { id: randomUUID(), expiresAt: Date.now() + SCAN_LIFETIME_MS, dshHome, checked, logs }
    scans.set(scan.id, { scan, found })
    return scan
  }

  return {
    async 'old-logs/scan'({ instance }) {
      const attached = dsh.attached().find(({ id }) => id === instance)
      if (!attached) throw new Refused('dsh-not-attached', 'That DSH is not attached to Turnback.')
      return offerScan(attached.home)
    },

    'old-logs/scan-home': ({ dshHome }) => offerScan(dshHome),

    async 'old-logs/apply'({ scan: id }) {
      const offered = scans.get(id)
      scans.delete(id)
      if (!offered || offered.scan.expiresAt <= Date.now()) {
        throw new Refused('plan-expired', 'This scan was already used or has expired; scan again.')
      }
      const { dshHome, checked } = offered.scan
      const { migrateLog } = await import('./migration.ts')
      const logs: OldLog[] = []
      for (const found of offered.found) logs.push(await inTurn(() => migrateLog(found, () => loadedIn(dshHome))))
      return { dshHome, checked, logs }
    },
  }
}
