import type { Range } from '../../contract/diff.ts'
import type { PathState } from '../../contract/files.ts'
import { Refused } from '../../contract/refusal.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import type { Engine } from '../engine.ts'
import { storeBytes } from '../store/intake.ts'
import { lookUp } from '../workspace/compare.ts'
import { isIgnoreFile } from '../workspace/exclusions.ts'
import type { Tracker } from '../workspace/tracker.ts'
import type { Preview } from './preview.ts'

type HunkRequest = Parsed<'plans/hunk'>

/** Plans one hunk's return into the file as it is now. Call it inside `tracker.exclusive`. */
export async function previewHunk(engine: Engine, tracker: Tracker, request: HunkRequest): Promise<Preview> {
  const { path, before, after, beforeBytes, afterBytes } = request
  const { content } = engine.store
  const isInside = async ({ start, end }: Range, hash: string): Promise<boolean> =>
    start <= end && end <= (await content.sizeOf(hash))
  if (!(await isInside(beforeBytes, before)) || !(await isInside(afterBytes, after))) {
    throw new Refused('bad-request', 'That hunk does not lie within the file.')
  }
  const { seq, rules } = await tracker.scan({ forced: [path], reread: [path] })
  const now = (await lookUp(engine.db, tracker.id, { seq }, [path])).get(path) as PathState
  const preview = { items: [], skipped: [], refused: [], unchanged: 0, warnings: [], seq, rules, forced: [path] }
  if (isIgnoreFile(path)) return { ...preview, skipped: [{ path, reason: 'ignore-file' }] }
  if (now.kind === 'unknown') return { ...preview, skipped: [{ path, reason: 'uncovered-now', cause: now.reason }] }
  if (now.kind !== 'file') throw changed(path)

  const shift = now.hash === after ? 0 : await shiftOf(engine, request, now.hash)
  const reader = content.reader()
  const [current, old] = [await reader.read(now.hash), await reader.read(before)]
  const bytes = Buffer.concat([
    current.subarray(0, afterBytes.start + shift),
    old.subarray(beforeBytes.start, beforeBytes.end),
    current.subarray(afterBytes.end + shift),
  ])
  const target = { ...now, hash: await storeBytes(engine.store, bytes), size: bytes.length }
  return target.hash === now.hash ? { ...preview, unchanged: 1 } : { ...preview, items: [{ path, now, target }] }
}

/** How far later edits have moved the hunk's bytes. */
async function shiftOf(
  { differ }: Engine,
  { path, after, afterBytes, encoding }: HunkRequest,
  now: string,
): Promise<number> {
  const since = await differ.diff({ before: after, after: now, as: 'text', encoding, ignoreWhitespace: false })
  if (since.kind !== 'text') throw changed(path)
  let shift = 0
  for (const {
    before: { bytes: was },
    after: { bytes: is },
  } of since.hunks) {
    // Where the hunk is only a gap between lines, an edit that touches it leaves no sure place to put them back.
    const margin = afterBytes.start === afterBytes.end ? 1 : 0
    if (was.end + margin <= afterBytes.start) shift = is.end - was.end
    else if (was.start < afterBytes.end + margin) throw changed(path)
  }
  return shift
}

const changed = (path: string): Refused =>
  new Refused(
    'hunk-changed',
    `Those lines of ${JSON.stringify(path)} have changed since, so compare with the files now and restore from there.`,
    [path],
  )
