// What a review shows, and where the next one starts.
import type { Change } from '../../contract/files.ts'
import { NOW } from '../../contract/history.ts'
import { Refused } from '../../contract/refusal.ts'
import type { Review } from '../../contract/review.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import { type Author, type Span, turnId, turnsOfAuthor } from '../../contract/steps.ts'
import { announce, type Engine } from '../../engine/engine.ts'
import type { Reader } from '../../engine/store/database.ts'
import { findScan } from '../../engine/store/scans.ts'
import { getSnapshot, insertSnapshot, startOfReview } from '../../engine/store/snapshots.ts'
import type { View } from '../../engine/workspace/compare.ts'
import type { Tracker } from '../../engine/workspace/tracker.ts'
import { conversationOf } from '../records/conversation.ts'
import { currentSession, getSession } from '../records/sessions.ts'
import { turnsOfWorkspace, unknownTurn } from '../records/turns.ts'
import { clearViewed, markOf, viewedMarks } from '../records/viewed.ts'
import { refuseUnfinished } from '../upkeep/erase.ts'
import { removeSnapshots } from '../upkeep/snapshot-edits.ts'
import type { Changes, Comparison } from './changes.ts'
import { countsUnder } from './credit.ts'

interface Scope extends Pick<Review, 'span' | 'start' | 'unprotectedTurns'> {
  readonly covers: (change: Change) => boolean
}

async function sinceLastReview(reader: Reader, workspace: number): Promise<Scope> {
  const start = await startOfReview(reader, workspace)
  if (!start) throw new Refused('unknown-snapshot', 'This folder has no snapshot yet, so there is nothing to review.')
  return {
    span: { from: start.id, to: NOW },
    start: { kind: start.kind === 'review' ? 'review' : 'oldest', time: start.time },
    unprotectedTurns: [],
    covers: () => true,
  }
}

/** Work that the files still follow is compared with the files now, so what is dropped goes. Older work is shown as it ended. */
async function scopeOfWork(reader: Reader, workspace: number, session: string, turn?: number): Promise<Scope> {
  const conversation = await conversationOf(reader, await getSession(reader, session))
  const turns = conversation.filter((each) => each.workspace === workspace && each.turn === (turn ?? each.turn))
  const last = turns.at(-1)
  if (!last && turn !== undefined) throw unknownTurn(turn)
  const from = turns.find(({ before }) => before !== null)?.before
  if (!last || !from) throw new Refused('turn-unprotected', 'That work has no snapshot, so its changes are not known.')

  const isNewest = async (): Promise<boolean> =>
    (await turnsOfWorkspace(reader, workspace, last.startedAt)).every((each) => turnId(each) === turnId(last))
  const isFollowed =
    last.state === 'running' ||
    ((await currentSession(reader, workspace)) === session && (turn === undefined || (await isNewest())))
  const span: Span = { from, to: isFollowed ? NOW : (last.after ?? NOW) }
  const ids = new Set(turns.map(turnId))
  const isTheirs = (author: Author): boolean =>
    turnsOfAuthor(author).some((place) => ids.has(turnId(place))) ||
    (turn !== undefined && span.to !== NOW && countsUnder(last, author))
  return {
    span,
    start: { kind: 'work', time: (await getSnapshot(reader, workspace, from)).time },
    unprotectedTurns: turns.flatMap((each) => (each.before === null ? each.turn : [])),
    // A change that nobody is known to have made may be theirs.
    covers: ({ authors = [] }) =>
      authors.some((author) => isTheirs(author) || (author.kind === 'uncertain' && author.turns.length === 0)),
  }
}

const pathsOf = (changes: readonly Change[]): Set<string> =>
  new Set(changes.flatMap(({ path, renamedFrom = path }) => [path, renamedFrom]))

/** Whether a review of some work, which lists `shown` up to the files now, leaves out nothing since the last review. */
async function hasAllNew(
  comparer: Changes,
  tracker: Tracker,
  since: Comparison,
  [from, now]: [View, View],
  shown: readonly Change[],
): Promise<boolean> {
  const start = await comparer.viewOf(tracker, since.from)
  const earlier = start.seq < from.seq && (await comparer.between(tracker, { ...since, ignored: true }, [start, from]))
  if (earlier && earlier.changes.length > 0) return false
  // Where part of the work was reviewed, a line that came before that review and went after it is in no hunk.
  const reviewed = pathsOf(start.seq > from.seq ? (await comparer.between(tracker, since, [from, start])).changes : [])
  const listed = pathsOf(shown)
  const { changes } = await comparer.between(tracker, since, [start, now])
  return [...pathsOf(changes)].every((path) => listed.has(path) && !reviewed.has(path))
}

export async function readReview(
  { db, workspaces }: Engine,
  comparer: Changes,
  { workspace, session, turn, ignored, limit = Infinity }: Parsed<'review/read'>,
): Promise<Review> {
  const tracker = await workspaces.get(workspace)
  // Taken first, so that a write during the reading outdates the answer.
  const { revision } = db
  const work = session === undefined ? undefined : await scopeOfWork(db, tracker.id, session, turn)
  const unreviewed = await sinceLastReview(db, tracker.id)
  const { covers, ...scope } = work ?? unreviewed
  const request = { ...scope.span, ignored, foldLogs: true, editedRenames: true, isLive: true }
  const views = await comparer.viewsOf(tracker, request)
  const { changes: all, ...leftOut } = await comparer.between(tracker, request, views)
  const changes = (await comparer.withAuthors(tracker, views, all.slice(0, limit))).filter(covers)
  const isPartial = all.length > limit
  const viewed = new Set(await viewedMarks(db, tracker.id))
  return {
    ...scope,
    ...leftOut,
    shown: views[1].seq,
    revision,
    ...(isPartial && { isPartial }),
    hasAllNew:
      !isPartial &&
      scope.span.to === NOW &&
      (!work || (await hasAllNew(comparer, tracker, { ...request, ...unreviewed.span }, views, changes))),
    changes: changes.map((change) => {
      const mark = markOf(change)
      return { mark, isViewed: viewed.has(mark), ...change }
    }),
  }
}

/** The starting point is a snapshot that is in no list, so no clean-up takes it and Forget reaches it as any other. */
export async function finishReview(engine: Engine, { workspace, shown }: Parsed<'review/done'>): Promise<null> {
  const tracker = await engine.workspaces.get(workspace)
  await tracker.exclusive(() =>
    engine.db.write(async (transaction) => {
      if ((await findScan(transaction, tracker.id, shown))?.seq !== shown)
        throw new Refused('plan-stale', 'The files have changed since they were shown, so look at them again.')
      const start = await startOfReview(transaction, tracker.id)
      // Another window has reviewed further.
      if (start && start.seq > shown) return
      await refuseUnfinished(transaction, [tracker.id])
      if (start?.kind === 'review') await removeSnapshots(transaction, [start.id])
      await insertSnapshot(transaction, tracker.id, shown, 'review')
      await clearViewed(transaction, tracker.id)
    }),
  )
  announce(engine, tracker.id)
  return null
}
