import type { TreeEntry } from '../../contract/files.ts'
import { pathMatcher } from '../../contract/path-matcher.ts'
import { NOW, type Turn } from '../../contract/history.ts'
import type { browseRoutes } from '../../contract/routes/browse.ts'
import type { historyRoutes } from '../../contract/routes/history.ts'
import type { Handlers } from '../../contract/routes/index.ts'
import { turnId } from '../../contract/steps.ts'
import { announce, type Engine } from '../../engine/engine.ts'
import { findScan } from '../../engine/store/scans.ts'
import { countSnapshots, listSnapshots, publicSnapshot } from '../../engine/store/snapshots.ts'
import { repositoriesAt, unknownAt } from '../../engine/store/versions.ts'
import { excludedIn, rebuildableIn, unprotectedIn } from '../../engine/workspace/compare.ts'
import { unsavedChange } from '../../history/automatic/change.ts'
import type { Changes } from '../../history/browse/changes.ts'
import { historyOf } from '../../history/browse/file-history.ts'
import { listFolder } from '../../history/browse/list-folder.ts'
import { readTimeline } from '../../history/browse/timeline.ts'
import { capture, captureOnRequest } from '../../history/recording/capture.ts'
import type { TurnRecorder } from '../../history/recording/turn-recorder.ts'
import { saveUse } from '../../history/records/automatic.ts'
import { listSessions } from '../../history/records/sessions.ts'
import { type StoredTurn, turnsPrompted } from '../../history/records/turns.ts'
import { openSample } from '../../history/sample/record.ts'
import { gapsIn } from '../../history/upkeep/protection.ts'
import { deleteSnapshot, hideSnapshot, updateSnapshot } from '../../history/upkeep/snapshot-edits.ts'

export function historyHandlers(
  engine: Engine,
  changes: Changes,
  recorder: TurnRecorder,
  present: (turn: StoredTurn) => Turn,
): Handlers<keyof typeof historyRoutes | keyof typeof browseRoutes> {
  const { db, workspaces, differ } = engine
  return {
    async capture({ workspace, label }) {
      const tracker = await workspaces.open(workspace)
      const { id, seq } = await captureOnRequest(engine, tracker, label)
      const unknown = await unknownAt(db, tracker.id, seq)
      return { id, unprotected: unprotectedIn(unknown), rebuildable: rebuildableIn(unknown) }
    },

    'workspaces/list': async () => ({ workspaces: (await workspaces.list()).filter(({ removed }) => !removed) }),

    async 'workspaces/add'({ path }) {
      const tracker = await workspaces.open(path)
      await tracker.exclusive(async () => {
        const isNew = (await workspaces.describe(tracker)).lastSnapshotAt === null
        if (isNew || (await unsavedChange(db, tracker.id, (await tracker.scan()).seq)) !== 'none')
          await capture(engine, tracker, { kind: 'baseline' })
      })
      await db.writeUnsynced((transaction) => saveUse(transaction, tracker.id))
      engine.emit({ type: 'workspaces' })
      return workspaces.describe(tracker)
    },

    async 'workspaces/warm-up'({ workspace }) {
      const tracker = await workspaces.open(workspace)
      // A scan that fails here is made again by the first turn, which then reports it.
      if (engine.settings(tracker.root).captureOnTurnStart) tracker.warmUp().catch(() => {})
      return null
    },

    'workspaces/sample': ({ language }) => openSample(engine, recorder, language),

    async 'workspaces/status'({ workspace }) {
      const tracker = await workspaces.get(workspace)
      const scan = await findScan(db, tracker.id)
      const unknown = await unknownAt(db, tracker.id, scan?.seq ?? 0)
      return {
        workspace: await workspaces.describe(tracker),
        snapshots: await countSnapshots(db, tracker.id),
        sessions: await listSessions(db, tracker.id),
        unprotected: unprotectedIn(unknown),
        excluded: excludedIn(unknown),
        gaps: gapsIn(unknown, await repositoriesAt(db, tracker.id, scan?.seq ?? 0)),
        missingIgnoreFiles: tracker.missingIgnoreFiles(scan),
      }
    },

    async 'workspaces/drop-missing-rules'({ workspace }) {
      const tracker = await workspaces.get(workspace)
      await tracker.exclusive(() => tracker.scan({ dropMissingRules: true }))
      announce(engine, tracker.id)
      return null
    },

    async 'snapshots/list'({ workspace, all }) {
      const tracker = await workspaces.find(workspace)
      const snapshots = tracker ? await listSnapshots(db, tracker.id) : []
      return {
        snapshots: snapshots
          .filter(({ kind }) => all || kind !== 'auto')
          .map(publicSnapshot)
          .reverse(),
      }
    },

    'snapshots/update': (input) => updateSnapshot(engine, input),

    async 'snapshots/delete'(input) {
      const result = await deleteSnapshot(engine, input)
      await engine.store.copy.refreshIfRoom()
      return result
    },

    'snapshots/hide': (input) => hideSnapshot(engine, input),

    async tree({ workspace, snapshot, folder }) {
      const tracker = await workspaces.get(workspace)
      const view = await changes.viewOf(tracker, snapshot)
      const list = async (rest: 'wait' | 'skip'): Promise<TreeEntry[]> =>
        listFolder(db, tracker.id, view, await changes.viewOf(tracker, NOW, rest), folder)
      const entries = await list('skip')
      const isUnread = entries.some(({ now }) => now.kind === 'unknown' && now.reason === 'pending')
      return { entries: isUnread ? await list('wait') : entries }
    },

    async 'files/history'({ workspace, path }) {
      const { id } = await workspaces.get(workspace)
      const { rows } = await readTimeline(engine.store, { workspace: id, present })
      return { versions: await historyOf(engine, id, await listSnapshots(db, id), rows, path) }
    },

    async timeline({ workspace, session, path }) {
      const { id, root } = await workspaces.get(workspace)
      const matches = path === undefined ? undefined : pathMatcher(path, root)
      return readTimeline(engine.store, { workspace: id, session, matches, present })
    },

    'timeline/newest': async ({ workspace }) =>
      readTimeline(engine.store, { workspace: (await workspaces.get(workspace)).id, isBrief: true, present }),

    'timeline/prompted': async ({ workspace, text }) => ({
      rows: (await turnsPrompted(db, (await workspaces.get(workspace)).id, text)).map(turnId),
    }),

    'timeline/totals': async ({ workspace, spans }) => ({
      totals: await changes.totals(await workspaces.get(workspace), spans),
    }),

    async changes({ workspace, ...span }) {
      const tracker = await workspaces.get(workspace)
      const views = await changes.viewsOf(tracker, span)
      const compared = await changes.between(tracker, span, views)
      return { ...compared, changes: await changes.withAuthors(tracker, views, compared.changes) }
    },

    diff: (input) => differ.diff(input),

    'diff/many': async ({ pairs }) => ({ diffs: await differ.diffEach(pairs) }),

    'diff/counts': async ({ pairs }) => ({ counts: await differ.countEach(pairs) }),

    async patch({ workspace, encoding, ...comparison }) {
      const span = { ...comparison, editedRenames: true }
      const { changes: listed, ...leftOut } = await changes.between(await workspaces.get(workspace), span)
      return { patch: await differ.patch(listed, encoding), ...leftOut }
    },
  }
}
