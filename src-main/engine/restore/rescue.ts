import pLimit from 'p-limit'
import type { PathState } from '../../contract/files.ts'
import type { FailedPath, PlanItem } from '../../contract/plan.ts'
import { Refused } from '../../contract/refusal.ts'
import { sameRules } from '../store/scans.ts'
import type { Store } from '../store/store.ts'
import type { ReadFile } from '../workers/read-files.ts'
import { lookUp } from '../workspace/compare.ts'
import { sameContent } from '../workspace/states.ts'
import type { ScanResult, Tracker } from '../workspace/tracker.ts'
import { heldBack } from './failure.ts'
import { isOversized } from './planner.ts'
import type { Preview } from './preview.ts'

/** A plan item whose present content the store holds. */
export interface SecuredItem extends PlanItem {
  /** For a file: how it stood when it was read. */
  readonly read?: ReadFile | undefined
}

export interface Rescue {
  readonly seq: number
  readonly items: SecuredItem[]
  readonly refused: FailedPath[]
}

/**
 * Reads every file that `items` would replace, whatever its stamp or size, and proves that the store gives it back.
 * Refuses a plan that the disk no longer matches. Call it inside `tracker.exclusive`.
 */
export async function takeRescue(
  store: Store,
  tracker: Tracker,
  preview: Pick<Preview, 'rules' | 'forced'>,
  items: readonly PlanItem[],
): Promise<Rescue> {
  const paths = items.map(({ path }) => path)
  // The preview walked every path, and those that will change are read again whatever the watcher says.
  const options = { forced: preview.forced, reread: paths, mayBeMissing: true, isQuick: true }
  let scan = await tracker.scan(options)
  if (!sameRules(scan.rules, preview.rules)) throw stale('The ignore rules changed since the preview', [])
  let states = await lookUp(store.db, tracker.id, scan, paths)
  refuseIfChanged(items, states, () => false)

  const oversized = items.filter(({ now }) => isOversized(now)).map(({ path }) => path)
  let unsafe = await findUnsafe(store, scan)
  if (oversized.length > 0 || unsafe.size > 0) {
    try {
      // Content found damaged just now is stored afresh by this second read.
      scan = await tracker.scan({ ...options, unlimited: oversized })
      states = await lookUp(store.db, tracker.id, scan, paths)
      refuseIfChanged(items, states, isOversized)
      unsafe = await findUnsafe(store, scan)
    } catch (error) {
      // With no room for the large files, the others can still be restored.
      if (!(error instanceof Refused && error.refusal.code === 'disk-full')) throw error
    }
  }

  const rescue: Rescue = { seq: scan.seq, items: [], refused: [] }
  const isUnsaved = (path: string): boolean => states.get(path)?.kind === 'unknown' || unsafe.has(path)
  for (const item of items) {
    const now = states.get(item.path) as PathState
    if (isUnsaved(item.path)) {
      rescue.refused.push({
        path: item.path,
        reason: 'no-rescue',
        message: 'What is there now could not be saved first.',
      })
    } else if (item.partner !== undefined && isUnsaved(item.partner)) {
      rescue.refused.push(heldBack(item.path, item.partner))
    } else if (!sameContent(now, item.target)) rescue.items.push({ ...item, now, read: scan.reread.get(item.path) })
  }
  return rescue
}

async function findUnsafe(store: Store, scan: ScanResult): Promise<Set<string>> {
  const reader = store.content.reader()
  const unsafe = await pLimit(8).map(scan.reread, async ([path, { hash }]) =>
    (await reader.isIntact(hash)) ? [] : [path],
  )
  return new Set(unsafe.flat())
}

function refuseIfChanged(
  items: readonly PlanItem[],
  states: ReadonlyMap<string, PathState>,
  mayDiffer: (now: PathState) => boolean,
): void {
  const changed = items
    .filter(({ path, now }) => !mayDiffer(now) && !sameContent(now, states.get(path) as PathState))
    .map(({ path }) => path)
  if (changed.length === 0) return
  const others = changed.length > 1 ? ` and ${changed.length - 1} more` : ''
  throw stale(`${JSON.stringify(changed[0])}${others} changed since the preview`, changed)
}

const stale = (cause: string, paths: readonly string[]): Refused =>
  new Refused(
    'plan-stale',
    `${cause}, so nothing was written; preview again, and leave out any path that keeps changing.`,
    paths,
  )
