import { z } from 'zod'
import { ENCODING_CHOICES, MAX_DIFFS_AT_ONCE } from '../diff.ts'
import { NOW } from '../history.ts'
import type { Credit, Review } from '../review.ts'
import { hash, workspace } from './history.ts'
import { range } from './plans.ts'
import { id, path, returns } from './route.ts'

const hunksOfFile = z.object({
  workspace,
  snapshot: id,
  to: id.default(NOW),
  path,
  renamedFrom: path.optional(),
  after: hash.nullable(),
  /** The hunks' bytes in the content `after`. */
  ranges: z.array(range),
  encoding: z.enum(ENCODING_CHOICES).default('auto'),
})

/** Only the owner says what was seen, or an agent could pass its own changes off as reviewed. */
export const reviewRoutes = {
  /** What changed since the last review, or in the files that one session or one of its turns changed. */
  'review/read': returns<Review>()(
    'token',
    z
      .object({
        workspace,
        session: id.optional(),
        turn: z.int().positive().optional(),
        ignored: z.boolean().optional(),
        /** Looks at only this many of the changed files, the first by path. */
        limit: z.int().positive().optional(),
      })
      .refine(({ session, turn }) => turn === undefined || session !== undefined, 'a turn needs its session'),
  ),
  /** Looks at the files. It tells whether a review need be read again, at a cost that does not grow with the review. */
  'review/revision': returns<{ revision: string }>()('token', z.object({ workspace })),
  'review/mark': returns<null>()(
    'owner',
    z.object({ workspace, marks: z.array(z.string().regex(/^[0-9a-f]{32}$/)), viewed: z.boolean() }),
  ),
  /** The next review starts at the files as `review/read` gave them with `shown`. What came later stays to be reviewed. */
  'review/done': returns<null>()('owner', z.object({ workspace, shown: z.int().min(0) })),
  /**
   * Who wrote each of a file's `ranges` since `snapshot`. The latest comes first.
   * Lines that cannot be traced, as in a deleted file, are put down to all who changed the file up to `to`.
   */
  'review/authors': returns<{ files: { hunks: Credit[][] }[] }>()(
    'token',
    z.object({ files: z.array(hunksOfFile).max(MAX_DIFFS_AT_ONCE) }),
  ),
}
