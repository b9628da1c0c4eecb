// What every interface shows of a plan and lets the user do with it: whose work each path is, what starts ticked,
// what needs a warning, and what can be confirmed.
import { type AuthorLabel, isOwnWork, labelsOf, sessionHolding, type Viewer } from '../../contract/authors.ts'
import { isOutside } from '../../contract/paths.ts'
import {
  type OfferReason,
  type Plan,
  type PlanItem,
  type Reach,
  REACHES,
  type UntickedReason,
} from '../../contract/plan.ts'
import { isOthersUsualWork } from '../../contract/selection.ts'
import type { Author } from '../../contract/steps.ts'
import { withOffers } from '../../engine/restore/offers.ts'
import type { Reader } from '../../engine/store/database.ts'
import { findScan } from '../../engine/store/scans.ts'
import { getSnapshot, type StoredSnapshot } from '../../engine/store/snapshots.ts'
import { changesOf, compare } from '../../engine/workspace/compare.ts'
import { isNever } from '../../engine/workspace/states.ts'
import { authorsBetween } from '../../history/authors/path-authors.ts'
import { conversationOf } from '../../history/records/conversation.ts'
import {
  type ListedRestore,
  publicRestore,
  type StoredRestore,
  type WriteScope,
} from '../../history/records/restores.ts'
import { currentSession, findSession, type StoredSession, turnRunsOf } from '../../history/records/sessions.ts'
import { isUnsure, placeOfSnapshot } from '../../history/records/steps.ts'

/** A plan as the files alone make it. */
export type BarePlan = Omit<Plan, 'reaches' | 'needsNoFiles'>

export interface Circumstances {
  readonly snapshot: StoredSnapshot | undefined
  readonly scope: WriteScope
  /** The session that asks, if one does. */
  readonly viewer: string | undefined
  /** For an undo: the write that it takes back, then the retries of that write. */
  readonly attempts?: readonly ListedRestore[] | undefined
  readonly isRecovery: boolean
  readonly isFolderGone: boolean
}

export async function decide(reader: Reader, bare: BarePlan, circumstances: Circumstances): Promise<Plan> {
  const { snapshot, attempts, isRecovery } = circumstances
  // A recovery only completes or takes back a write whose own plan had the warnings.
  const plan = snapshot && !isRecovery ? await withAuthors(reader, bare, snapshot, circumstances) : bare
  const items = plan.items.map((item): PlanItem => (isOutside(item.path) ? { ...item, unticked: 'outside' } : item))
  const warnings = [...plan.warnings]
  if (await leavesTurnsOut(reader, plan, circumstances)) warnings.push({ kind: 'worked-elsewhere' })
  if (snapshot && !isRecovery && (await isUnsure(reader, snapshot, plan.turn))) warnings.push({ kind: 'inexact-step' })
  return {
    ...plan,
    items,
    warnings,
    ...reachesOf(plan, isRecovery),
    ...(attempts?.[0] && { undoes: publicRestore(attempts[0]) }),
  }
}

/** A plan writes in one workspace, but a rewind, or the revert of a whole session, may span turns in several. */
async function leavesTurnsOut(
  reader: Reader,
  { kind, turn, workspace }: BarePlan,
  { viewer, isRecovery }: Circumstances,
): Promise<boolean> {
  const spansTurns = !isRecovery && (kind === 'rewind' || (kind === 'revert' && !turn))
  const session = spansTurns && viewer !== undefined && (await findSession(reader, viewer))
  const turns = session ? await conversationOf(reader, session) : []
  return turns.some((each) => each.turn >= (turn?.turn ?? 1) && String(each.workspace) !== workspace)
}

function reachesOf(
  { kind, snapshot, canBranch }: BarePlan,
  isRecovery: boolean,
): Pick<Plan, 'reaches' | 'needsNoFiles'> {
  if (kind === 'rewind') {
    const possible = { both: snapshot !== null && canBranch, files: snapshot !== null, conversation: canBranch }
    const reaches = REACHES.filter((reach) => possible[reach])
    return { reaches, needsNoFiles: reaches.filter((reach) => reach !== 'files') }
  }
  const reaches: Reach[] = [snapshot === null ? 'conversation' : kind === 'undo' || canBranch ? 'both' : 'files']
  // An undo may return to another session, and a recovery closes its record.
  return { reaches, needsNoFiles: kind === 'undo' || isRecovery ? reaches : [] }
}

/** For a plan of no session: the one that the files last followed, unless the snapshot's turn is not one of its own. */
async function viewerFor(reader: Reader, workspace: number, snapshot: string): Promise<StoredSession | undefined> {
  const owner = await placeOfSnapshot(reader, workspace, snapshot)
  const id = await currentSession(reader, workspace)
  const current = id === null ? undefined : await findSession(reader, id)
  if (!owner) return current
  return findSession(reader, sessionHolding(owner, current ? await turnRunsOf(reader, current) : []))
}

/** A restore is nobody's work. */
const OTHERS: readonly AuthorLabel[] = ['other-session', 'outside', 'uncertain']

const TURNBACK: Author = { kind: 'restore' }

const isKeptAtFirst = (author: Author, viewer: Viewer): boolean =>
  author.kind !== 'restore' && !isOwnWork(author, viewer)

function whyUnticked(
  { kind }: BarePlan,
  item: PlanItem,
  authors: readonly Author[],
  viewer: Viewer,
  target: StoredSnapshot,
): UntickedReason | undefined {
  // An automatic snapshot is there to take back what was done outside DSH.
  const isMeant = (author: Author): boolean => kind === 'restore' && target.kind === 'auto' && author.kind === 'outside'
  const kept = authors.filter((author) => isKeptAtFirst(author, viewer) && !isMeant(author))
  // A rewind starts on the session's own changes, which already leaves out those that are surely someone else's.
  if (kind !== 'rewind' && kept.some((author) => author.kind !== 'uncertain')) return 'others-work'
  // Bringing back what is gone costs nobody a line.
  return kept.some((author) => author.kind === 'uncertain') && item.now.kind !== 'absent' ? 'uncertain' : undefined
}

/** Says of each item whose changes it takes back: those since `snapshot`, unless the item names its authors. */
async function withAuthors(
  reader: Reader,
  plan: BarePlan,
  snapshot: StoredSnapshot,
  { scope, viewer: asking, attempts, isFolderGone }: Circumstances,
): Promise<BarePlan> {
  const workspace = Number(plan.workspace)
  const now = (await findScan(reader, workspace))?.seq ?? snapshot.seq
  const paths = plan.items.flatMap(({ path, authors }) => (authors ? [] : path))
  const authorsOf = await authorsBetween(reader, workspace, [snapshot.seq, now], paths)
  const looking =
    (asking === undefined ? undefined : await findSession(reader, asking)) ??
    (await viewerFor(reader, workspace, snapshot.id))
  const viewer = looking ? await turnRunsOf(reader, looking) : []
  // The undo of a merge keeps later edits, where it knows them.
  const keepsEdits = attempts !== undefined && scope.isMerge === true && attempts.at(-1)?.after !== null
  const edited = attempts && !keepsEdits ? await editedSince(reader, attempts, now) : new Set()
  // Where the user has named paths or lines, or a span to revert, those are what they want.
  const isPicked = plan.kind === 'revert' ? asking === undefined : plan.kind === 'restore' && scope.paths !== undefined

  const elsewhere = new Map<string, OfferReason>()
  const labelled = plan.items.map((item): PlanItem => {
    // No snapshot shows who removed a repository, and bringing it back takes nobody's work.
    if (item.repository || isNever(item.now)) return item
    // Nor does bringing back a deleted workspace, which must come back whole.
    if (isFolderGone && !item.authors && !isOutside(item.path)) return item
    const authors = item.authors ?? (keepsEdits ? [TURNBACK] : authorsOf(item.path))
    const labels = labelsOf(authors, viewer)
    if (
      plan.kind === 'rewind' &&
      item.data &&
      'size' in item.now &&
      authors.some((author) => isKeptAtFirst(author, viewer))
    )
      elsewhere.set(item.path, 'changed-elsewhere')
    const warnings = [...(item.warnings ?? [])]
    // In a folder with no session, every change is the user's own.
    if (looking && labels.some((label) => OTHERS.includes(label))) warnings.push('others-work')
    if (!edited || edited.has(item.path)) warnings.push(edited ? 'edited-since' : 'maybe-edited')
    const isHandEdit = !looking && edited?.has(item.path)
    // Leaving out a folder would leave out all that is in it.
    const isFolder = item.now.kind === 'folder' || item.target.kind === 'folder'
    const unticked =
      isFolder || (item.data && plan.kind !== 'undo')
        ? undefined
        : isHandEdit
          ? 'others-work'
          : looking && !isPicked && whyUnticked(plan, item, authors, viewer, snapshot)
    return {
      ...item,
      authors,
      labels,
      ...(warnings.length > 0 && { warnings }),
      ...(unticked && { unticked }),
      ...(item.bySession && labels.includes('uncertain') && { sessionWarnings: ['uncertain-work'] }),
    }
  })
  const items = withOffers(labelled, elsewhere)
  const usual = items.filter(({ offered, data, now }) => !offered && !(data && now.kind === 'absent'))
  const routine = scope.isMerge && isRoutine({ ...plan, items }, looking && viewer) && { isRoutine: true as const }
  if (!looking) return { ...plan, items, ...routine }
  return {
    ...plan,
    items,
    ...routine,
    viewer: { session: looking.id, title: looking.title },
    ...(plan.kind === 'rewind' &&
      usual.some(({ authors = [] }) => authors.some((author) => isKeptAtFirst(author, viewer))) && {
        startsOnlySession: true,
      }),
    warnings: items.some(isOthersUsualWork) ? [...plan.warnings, { kind: 'others-work' }] : plan.warnings,
  }
}

/** Whether a hunk's drop, or its undo, does all that was asked and nothing else. With no session, all work is the user's. */
function isRoutine(plan: BarePlan, viewer: Viewer | undefined): boolean {
  const { kind, working, items, conflicts, skipped, refused, warnings } = plan
  const isPlain = ({ path, offered, unticked, authors = [], warnings: risks = [] }: PlanItem): boolean =>
    !isOutside(path) &&
    !offered &&
    !unticked &&
    risks.every((risk) => risk === 'others-work') &&
    !(viewer && authors.some((author) => isKeptAtFirst(author, viewer)))
  const hasNotes = [conflicts, skipped, refused, warnings].some((notes) => notes.length > 0)
  return kind !== 'revert' && !working && !hasNotes && items.length > 0 && items.every(isPlain)
}

/** The paths that something other than the attempts has changed, up to the scan `now`. Null where that is not known. */
async function editedSince(
  reader: Reader,
  attempts: readonly StoredRestore[],
  now: number,
): Promise<Set<string | undefined> | null> {
  const edited = new Set<string | undefined>()
  for (const [index, { workspace, after }] of attempts.entries()) {
    const until = attempts[index + 1]?.rescue
    if (after === null || until === null) return null
    const from = await getSnapshot(reader, workspace, after)
    const to = until === undefined ? { seq: now } : await getSnapshot(reader, workspace, until)
    for (const { path, renamedFrom } of changesOf(await compare(reader, workspace, from, to)))
      edited.add(path).add(renamedFrom)
  }
  return edited
}
