import { z } from 'zod'
import { ENCODING_CHOICES, type FileDiff, MAX_COUNTS_AT_ONCE, MAX_DIFFS_AT_ONCE } from '../diff.ts'
import type { Change, ChangeTotals, LineCounts, UnprotectedPath } from '../files.ts'
import type { Snapshot, Timeline, Workspace, WorkspaceStatus } from '../history.ts'
import { absolutePath, folderPath, id, nothing, path, returns } from './route.ts'

/** A workspace's id, or any spelling of its absolute path. */
export const workspace = path
export const hash = z.string().regex(/^[0-9a-f]{64}$/)
const span = z.object({ from: id, to: id })

/** Ignored data is left out unless it is asked for, or named in `paths`, so that no secret turns up unasked. */
const comparison = span.extend({ workspace, ignored: z.boolean().optional(), paths: z.array(path).optional() })

/** Two stored contents; null is a side that does not exist. */
const contentPair = z.object({
  before: hash.nullable(),
  after: hash.nullable(),
  as: z.enum(['text', 'bytes']).default('text'),
  /** `auto` reads each side in its own encoding, which is what a person wants. */
  encoding: z.enum(ENCODING_CHOICES).default('utf-8'),
  /** For `before` alone, in place of `encoding`. */
  beforeEncoding: z.enum(ENCODING_CHOICES).optional(),
  ignoreWhitespace: z.boolean().default(false),
})

export interface LeftOut {
  /** How many changes to ignored data were left out, if any. */
  readonly ignored?: number
}

export const historyRoutes = {
  /** `rebuildable` are those of the unprotected paths that a tool can make again. */
  capture: returns<{ id: string; unprotected: UnprotectedPath[]; rebuildable: string[] }>()(
    'token',
    z.object({ workspace: absolutePath, label: z.string().max(1000).optional() }),
  ),
  'workspaces/list': returns<{ workspaces: Workspace[] }>()('token', nothing),
  /** Starts protecting a folder, with a baseline snapshot unless the newest one holds the files as they are. */
  'workspaces/add': returns<Workspace>()('token', z.object({ path: folderPath })),
  /** Starts, and does not wait for, the work that the folder's next snapshot would have to do. It takes none. */
  'workspaces/warm-up': returns<null>()('token', z.object({ workspace: absolutePath })),
  /** Records the sample project in a scratch folder, or returns the one already there. */
  'workspaces/sample': returns<Workspace>()('owner', z.object({ language: z.enum(['en', 'zh']).default('en') })),
  'workspaces/status': returns<WorkspaceStatus>()('token', z.object({ workspace })),
  /** Confirms that the missing ignore files are meant to be gone, which drops their rules. */
  'workspaces/drop-missing-rules': returns<null>()('owner', z.object({ workspace })),
  /** Newest first. A folder with no history has none. Automatic ones are listed only with `all`. */
  'snapshots/list': returns<{ snapshots: Snapshot[] }>()('token', z.object({ workspace, all: z.boolean().optional() })),
  /** With `session`: only that session's turns, inherited ones included. With `path`: only rows that changed a path which `pathMatcher` lets through. */
  timeline: returns<Timeline>()('token', z.object({ workspace, session: id.optional(), path: path.optional() })),
  /** The top of the unfiltered timeline, at a cost that does not grow with the history. For a window's first paint. */
  'timeline/newest': returns<Timeline>()('token', z.object({ workspace })),
  /** The ids of the turn rows whose prompt holds `text`, in any case. A row carries only the start of its prompt. */
  'timeline/prompted': returns<{ rows: string[] }>()(
    'token',
    z.object({ workspace, text: z.string().min(1).max(1000) }),
  ),
  /**
   * Line counts are worked out on demand, so ask only for the rows in view. Same order as `spans`. A turn's span leaves
   * out what other turns changed meanwhile.
   */
  'timeline/totals': returns<{ totals: ChangeTotals[] }>()(
    'token',
    z.object({ workspace, spans: z.array(span).max(200) }),
  ),
  /** Sorted by path. A folder is listed only where no listed path lies below it. */
  changes: returns<{ changes: Change[] } & LeftOut>()(
    'token',
    comparison.extend({
      /** A database's `-wal` and `-journal` count as changes to the database. */
      foldLogs: z.boolean().optional(),
      /** A file that was renamed and edited is one `renamed` change, which is what a person wants, and not two. */
      editedRenames: z.boolean().default(false),
      /** An agent is at work, which must not wait while large ignored files are read. */
      isLive: z.boolean().optional(),
    }),
  ),
  /** The lines added and removed between each pair of contents. None for what is not text. */
  'diff/counts': returns<{ counts: LineCounts[] }>()(
    'token',
    z.object({ pairs: z.array(z.object({ before: hash.nullable(), after: hash.nullable() })).max(MAX_COUNTS_AT_ONCE) }),
  ),
  diff: returns<FileDiff>()('token', contentPair),
  /** As `diff`, for each of `pairs`. */
  'diff/many': returns<{ diffs: FileDiff[] }>()(
    'token',
    z.object({ pairs: z.array(contentPair).max(MAX_DIFFS_AT_ONCE) }),
  ),
  /** The changes as one unified diff. With `encoding`, text that is not UTF-8 is decoded: to be read, not applied. */
  patch: returns<{ patch: string } & LeftOut>()(
    'token',
    comparison.extend({ encoding: z.enum(ENCODING_CHOICES).optional() }),
  ),
}
