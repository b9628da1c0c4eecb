import { z } from 'zod'
import type { PathVersion, TreeEntry } from '../files.ts'
import { workspace } from './history.ts'
import { id, path, returns } from './route.ts'

/** Looking after snapshots, and looking into them. */
export const browseRoutes = {
  /** A turn's snapshot keeps its prompt beside the new name. */
  'snapshots/update': returns<null>()(
    'owner',
    z.object({ workspace, snapshot: id, label: z.string().max(1000).optional(), pinned: z.boolean().optional() }),
  ),
  /** For good. A turn is then a gap, and a restore can no longer be undone. A pinned snapshot is refused. */
  'snapshots/delete': returns<null>()('owner', z.object({ workspace, snapshot: id })),
  /** Deletes it from DSH's lists. Turnback's own keep it for seven days, and pinning brings it back. */
  'snapshots/hide': returns<null>()('token', z.object({ workspace, snapshot: id })),
  /** One folder of a snapshot, folders first. The empty path is the workspace. */
  tree: returns<{ entries: TreeEntry[] }>()(
    'token',
    z.object({ workspace, snapshot: id, folder: path.or(z.literal('')) }),
  ),
  /** The points at which a path changed, newest first. It follows a file back through renames. */
  'files/history': returns<{ versions: PathVersion[] }>()('token', z.object({ workspace, path })),
}
