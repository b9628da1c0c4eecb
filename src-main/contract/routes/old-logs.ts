import { z } from 'zod'
import type { OldLogReport, OldLogScan } from '../old-logs.ts'
import { absolutePath, id, returns } from './route.ts'

export const oldLogRoutes = {
  /** Scans the home that an attached DSH is paired for. It writes nothing. */
  'old-logs/scan': returns<OldLogScan>()('token', z.object({ instance: id })),
  'old-logs/scan-home': returns<OldLogScan>()('owner', z.object({ dshHome: absolutePath })),
  /** Takes the id of either scan, and migrates the logs that it found ready and that are still the same. */
  'old-logs/apply': returns<OldLogReport>()('token', z.object({ scan: id })),
}
