import { NOW } from '../../contract/history.ts'
import type { Handlers } from '../../contract/routes/index.ts'
import type { reviewRoutes } from '../../contract/routes/review.ts'
import type { Engine } from '../../engine/engine.ts'
import { creditsOfHunks } from '../../history/authors/credits.ts'
import type { Changes } from '../../history/browse/changes.ts'
import { finishReview, readReview } from '../../history/browse/review.ts'
import { setViewed } from '../../history/records/viewed.ts'

export function reviewHandlers(engine: Engine, changes: Changes): Handlers<keyof typeof reviewRoutes> {
  const { db, workspaces } = engine
  return {
    'review/read': (input) => readReview(engine, changes, input),

    async 'review/revision'({ workspace }) {
      await changes.viewOf(await workspaces.get(workspace), NOW)
      return { revision: db.revision }
    },

    async 'review/mark'({ workspace, marks, viewed }) {
      const { id } = await workspaces.get(workspace)
      await db.write((transaction) => setViewed(transaction, id, marks, viewed))
      return null
    },

    'review/done': (input) => finishReview(engine, input),

    async 'review/authors'({ files: asked }) {
      const files = []
      // One at a time, so that a diff that the reader waits for never queues behind them all.
      for (const { workspace, ...places } of asked) {
        const { id } = await workspaces.get(workspace)
        files.push({ hunks: await creditsOfHunks(engine, id, places) })
      }
      return { files }
    },
  }
}
