import { NOW, type Timeline, type TimelineRow, type Turn } from '../../contract/history.ts'
import type { Loss } from '../../contract/losses.ts'
import { turnId } from '../../contract/steps.ts'
import type { Reader } from '../../engine/store/database.ts'
import { listSnapshots, newestSnapshots, publicSnapshot, type StoredSnapshot } from '../../engine/store/snapshots.ts'
import { scansChanging } from '../../engine/store/versions.ts'
import { stretchesBetween } from '../authors/stretches.ts'
import { conversationOf } from '../records/conversation.ts'
import { lossesBetweenTurns } from '../records/losses.ts'
import { lastWrite, type ListedRestore, listRestores, publicRestore } from '../records/restores.ts'
import { currentSession, getSession, listSessions } from '../records/sessions.ts'
import { type StoredTurn, turnsOfWorkspace } from '../records/turns.ts'
import { countWhile } from '../scan-order.ts'
import { countsUnder, stretchAt } from './credit.ts'
import { gitMovesSince, movesBetween, publicMove, type SeenMove, type Stored } from './git-moves.ts'

export interface TimelineRequest {
  readonly workspace: number
  readonly session?: string | undefined
  /** Only the rows that changed such a path. */
  readonly matches?: ((path: string) => boolean) | undefined
  /** Only the first rows. */
  readonly isBrief?: boolean
  /** A turn as it is to be shown, which for a running one depends on whether its DSH is still there. */
  readonly present: (turn: StoredTurn) => Turn
}

const BRIEF_ROWS = 50
/** Well more than those rows need, since the oldest may belong to a turn that is cut off. */
const BRIEF_SNAPSHOTS = 200

export async function readTimeline(
  store: Stored,
  { workspace, session, matches, isBrief, present }: TimelineRequest,
): Promise<Timeline> {
  const reader = store.db
  const recent = isBrief ? await newestSnapshots(reader, workspace, BRIEF_SNAPSHOTS) : []
  const isCut = recent.length === BRIEF_SNAPSHOTS
  const [turns, restores, sessions, current, losses] = await Promise.all([
    turnsOfWorkspace(reader, workspace, isCut ? recent[0]?.time : undefined),
    listRestores(reader, workspace),
    listSessions(reader, workspace),
    currentSession(reader, workspace),
    lossesBetweenTurns(reader, workspace),
  ])
  // Read last, so that it holds every snapshot that the others name.
  const snapshots = await (isCut
    ? newestSnapshots(reader, workspace, BRIEF_SNAPSHOTS)
    : listSnapshots(reader, workspace))
  const moves = await gitMovesSince(store, workspace, snapshots[0]?.seq ?? 0)
  let rows = buildRows(snapshots, turns.map(present), restores, losses, moves)
  if (session !== undefined)
    rows = ofSession(rows, session, await conversationOf(reader, await getSession(reader, session)))
  if (matches) rows = await changing(reader, workspace, rows, snapshots, matches)
  if (moves.length > 0) rows = withGit(rows, snapshots, moves)
  const lastRestore = lastWrite(restores)
  return {
    rows: isCut ? rows.slice(0, BRIEF_ROWS) : rows,
    sessions,
    currentSession: current,
    lastRestore: lastRestore ? publicRestore(lastRestore) : null,
  }
}

/** A session's turns and rewinds, with what else happened to the files between two of them. */
function ofSession(rows: readonly TimelineRow[], session: string, conversation: readonly Turn[]): TimelineRow[] {
  const turns = new Map(conversation.map((turn) => [turnId(turn), turn]))
  let follows = false
  const chosen = rows.toReversed().filter((row) => {
    if (row.kind === 'turn') return (follows = turns.has(row.id))
    const rewound = row.kind === 'restore' ? row.restore.rewound : null
    if (!rewound) return follows
    return (follows = rewound.branch === session) || rewound.session === session
  })
  return chosen.reverse().map((row) => {
    const inherited = turns.get(row.id)
    if (row.kind !== 'turn' || inherited?.cutAtStep === undefined) return row
    const { cutAtStep, state, after, reply } = inherited
    const span = row.point && after ? { from: row.point.id, to: after } : null
    return { ...row, turn: { ...row.turn, cutAtStep, state, after, reply }, span }
  })
}

/** The rows that changed a path which `matches`. */
async function changing(
  reader: Reader,
  workspace: number,
  rows: readonly TimelineRow[],
  snapshots: readonly StoredSnapshot[],
  matches: (path: string) => boolean,
): Promise<TimelineRow[]> {
  const seqs = await scansChanging(reader, workspace, matches)
  const stretches = await stretchesBetween(reader, workspace, 0, seqs.at(-1) ?? 0)
  const seqOf = new Map(snapshots.map(({ id, seq }) => [id, seq]))
  const countUpTo = (id: string): number => countWhile(seqs, (seq) => seq <= (seqOf.get(id) ?? Infinity))
  return rows.filter((row) => {
    const inSpan = row.span ? seqs.slice(countUpTo(row.span.from), countUpTo(row.span.to)) : []
    return inSpan.some(
      (seq) => row.kind !== 'turn' || countsUnder(row.turn, stretches[stretchAt(stretches, seq)]!.author),
    )
  })
}

function withGit(
  rows: readonly TimelineRow[],
  snapshots: readonly StoredSnapshot[],
  moves: readonly SeenMove[],
): TimelineRow[] {
  const points = new Map(snapshots.map((snapshot) => [snapshot.id, snapshot]))
  const now = { seq: Infinity }
  return rows.map((row) => {
    if (!row.span || row.kind === 'restore') return row
    const git = movesBetween(moves, points.get(row.span.from) ?? now, points.get(row.span.to) ?? now)
    return git.length > 0 ? { ...row, git: git.map(publicMove) } : row
  })
}

/** Newest first. Every change between two snapshots falls to some row. */
function buildRows(
  snapshots: readonly StoredSnapshot[],
  turns: readonly Turn[],
  restores: readonly ListedRestore[],
  losses: readonly [until: number, Loss][],
  moves: readonly SeenMove[],
): TimelineRow[] {
  const positions = new Map<string | null, number>(snapshots.map(({ id }, index) => [id, index]))
  const placed: [position: number, row: TimelineRow][] = []
  // How many spans begin, less how many end, at each snapshot.
  const opened = new Int32Array(snapshots.length + 1)

  const place = (
    from: string | null,
    to: string | null,
    time: number,
  ): [number, Pick<TimelineRow, 'point' | 'span'>] => {
    const start = positions.get(from)
    const end = to === NOW ? snapshots.length : positions.get(to)
    if (start === undefined)
      return [countWhile(snapshots, (snapshot) => snapshot.time <= time) - 0.75, { point: null, span: null }]
    const point = publicSnapshot(snapshots[start] as StoredSnapshot)
    if (end === undefined || to === null) return [start, { point, span: null }]
    opened[start] = (opened[start] ?? 0) + 1
    opened[end] = (opened[end] ?? 0) - 1
    return [start, { point, span: { from: point.id, to } }]
  }

  for (const turn of turns) {
    const [position, where] = place(turn.before, turn.after ?? (turn.state === 'running' ? NOW : null), turn.startedAt)
    placed.push([position, { kind: 'turn', id: turnId(turn), time: turn.startedAt, turn, ...where }])
  }
  for (const restore of restores) {
    const [position, where] = place(restore.rescue, restore.after, restore.time)
    placed.push([
      position,
      { kind: 'restore', id: `restore:${restore.id}`, time: restore.time, restore: publicRestore(restore), ...where },
    ])
  }

  const rescues = new Set(restores.map(({ rescue }) => rescue))
  const lossesUpTo = ({ seq }: StoredSnapshot): number => countWhile(losses, ([until]) => until <= seq)
  const gaps = new Set(placed.map(([position]) => position))
  /** The entry of the row that ends at an automatic snapshot, and so may go on. */
  let folding: [position: number, row: TimelineRow & { kind: 'between' }] | undefined
  let spansOpen = 0
  snapshots.forEach((snapshot, index) => {
    const { id, time, kind } = snapshot
    const previous = snapshots[index - 1]
    const span = previous ? { from: previous.id, to: id } : null
    const lost = previous ? losses.slice(lossesUpTo(previous), lossesUpTo(snapshot)).map(([, loss]) => loss) : []
    const changes = { time, span, ...(lost.length > 0 && { losses: lost }) }
    const isFolded = kind === 'auto' && previous !== undefined && !snapshot.pinned && snapshot.label === ''
    // A loss begins a row, so that the row's point is the snapshot which can bring it back. So does an unprotected turn.
    // What git did has a row to itself.
    const hasMoved = previous !== undefined && movesBetween(moves, previous, snapshot).length > 0
    const open = lost.length === 0 && !hasMoved && !gaps.has(index - 0.75) ? folding : undefined
    folding = undefined
    // A recovery's rescue holds the edits made since the crash, and belongs to no restore.
    if (
      kind === 'manual' ||
      kind === 'baseline' ||
      (kind === 'rescue' && !rescues.has(id)) ||
      (kind === 'auto' && !isFolded)
    ) {
      placed.push([index, { kind: 'snapshot', id: `snapshot:${id}`, point: publicSnapshot(snapshot), ...changes }])
    } else if (
      previous &&
      (isFolded || (spansOpen === 0 && (previous.revision !== snapshot.revision || lost.length > 0 || hasMoved)))
    ) {
      const entry = open ?? [
        index - 0.5,
        { kind: 'between', id: `between:${id}`, point: publicSnapshot(previous), ...changes },
      ]
      if (!open) placed.push(entry)
      const [, row] = entry
      entry[1] = {
        ...row,
        time,
        span: { from: row.point!.id, to: id },
        ...(isFolded && { automatic: [...(row.automatic ?? []), publicSnapshot(snapshot)] }),
      }
      if (isFolded && !hasMoved) folding = entry
    }
    spansOpen += opened[index] ?? 0
  })
  return placed
    .sort(([a, first], [b, second]) => a - b || first.time - second.time)
    .map(([, row]) => row)
    .reverse()
}
