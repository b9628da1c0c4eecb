import { z } from 'zod'
import type { Plan } from '../plan.ts'
import type {
  CleanupPreview,
  CleanupResult,
  Forgetting,
  Interrupted,
  OrphanPreview,
  Quota,
  StorageStatus,
  Verification,
} from '../storage.ts'
import { workspace } from './history.ts'
import { id, nothing, path, returns } from './route.ts'

export const storageRoutes = {
  'storage/status': returns<StorageStatus>()('token', nothing),
  /** Cheap enough to ask after every snapshot. */
  'storage/quota': returns<Quota>()('token', nothing),
  /** Hashes all content again. A damaged index is refused with `store-damaged`. */
  'storage/verify': returns<Verification>()('token', nothing),
  /** Only what the user's retention settings let go, which the running app also removes by itself. */
  'cleanup/preview': returns<CleanupPreview>()('token', nothing),
  /** The snapshots of sessions that DSH no longer has. */
  'cleanup/orphans': returns<OrphanPreview>()('owner', nothing),
  /** Takes the id of either preview, removes no more than it listed, and compacts the packs. */
  'cleanup/apply': returns<CleanupResult>()('token', z.object({ preview: id })),
  'forget/preview': returns<Forgetting>()('owner', z.object({ workspace, path })),
  /** Removes a file or folder from all history, for good, and stores it no more. The path on disk is not touched. */
  'forget/apply': returns<Forgetting>()('owner', z.object({ workspace, path })),
  /** Covers a forgotten path again, from the next snapshot on. */
  'forget/lift': returns<null>()('owner', z.object({ workspace, path })),
  /** In every workspace, newest first. A `timeline` event says when it may have changed. */
  'recovery/list': returns<{ interrupted: Interrupted[] }>()('token', nothing),
  /**
   * Finishes an interrupted write (by default the workspace's newest), or rolls it back. Confirm it with `plans/apply`.
   * Finishing a rewind also makes its branch, where a DSH is attached.
   */
  'plans/recover': returns<Plan>()(
    'token',
    z.object({ workspace, restore: id.optional(), action: z.enum(['finish', 'rollback']) }),
  ),
}
