// Who wrote some lines of a file, or took out those that were there.
import type { EncodingChoice, Hunk, Range } from '../../contract/diff.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import type { Author } from '../../contract/steps.ts'
import type { Engine } from '../../engine/engine.ts'
import { findScan } from '../../engine/store/scans.ts'
import { type Version, versionsBetween } from '../../engine/store/versions.ts'
import { countWhile } from '../scan-order.ts'
import { authorsBetween, distinctAuthors } from './path-authors.ts'
import { authorOfPath, stretchesBetween } from './stretches.ts'

/** The part of the older version that became `range` of the newer one, and whether any of `hunks` changed it. */
function traceBack(range: Range, hunks: readonly Hunk[]): { range: Range; isTouched: boolean } {
  let { start, end } = range
  let isTouched = false
  // Of the hunks that end before the range, only the last says how far it has moved.
  const passed = countWhile(hunks, ({ after }) => after.bytes.end < range.start)
  for (let at = Math.max(passed - 1, 0); at < hunks.length; at++) {
    const [was, is] = [hunks[at]!.before.bytes, hunks[at]!.after.bytes]
    if (is.start > range.end) break
    end = was.end + Math.max(range.end - is.end, 0)
    if (is.end < range.start) start = was.end + range.start - is.end
    else {
      if (!isTouched && is.start <= range.start) start = was.start
      isTouched = true
    }
  }
  return { range: { start, end }, isTouched }
}

export interface HunkPlaces {
  readonly path: string
  /** The path of the older side, if it had another. */
  readonly renamedFrom?: string | undefined
  /** The scan that holds the older side. */
  readonly from: number
  /** The newer side's content, and the bytes of each hunk in it. */
  readonly after: string
  readonly ranges: readonly Range[]
  readonly encoding: EncodingChoice
}

/** For each range, the earliest first. Undefined where the file's versions do not lead from one side to the other as text. */
export async function authorsOfHunks(
  { db, differ }: Engine,
  workspace: number,
  { path, renamedFrom = path, from, after, ranges, encoding }: HunkPlaces,
): Promise<Author[][] | undefined> {
  const hashOf = (version: Version | undefined): string | null =>
    version?.state.kind === 'file' ? version.state.hash : null
  const known = await versionsBetween(db, workspace, from, Number.MAX_SAFE_INTEGER, [renamedFrom, path])
  const versionsOf = (name: string): (Version & { readonly name: string })[] =>
    (known.get(name) ?? []).map((version) => ({ ...version, name }))
  const own = versionsOf(path)
  const all = [...versionsOf(renamedFrom).filter(({ since }) => since < (own[0]?.since ?? 0)), ...own]
  const versions = all.slice(0, all.findIndex((version) => version.since > from && hashOf(version) === after) + 1)
  const last = versions.at(-1)
  if (!last) return undefined

  const stretches = await stretchesBetween(db, workspace, from, last.since)
  const traces = ranges.map((range) => ({ range, authors: [] as Author[] }))
  for (const [index, version] of [...versions.entries()].reverse()) {
    if (version.since <= from) break
    const diff = await differ.diff({
      before: hashOf(versions[index - 1]),
      after: hashOf(version),
      as: 'text',
      encoding,
      ignoreWhitespace: false,
    })
    if (diff.kind !== 'text') return undefined
    const author = authorOfPath(stretches[countWhile(stretches, ({ to }) => to < version.since)]!, version.name)
    for (const trace of traces) {
      const { range, isTouched } = traceBack(trace.range, diff.hunks)
      trace.range = range
      if (isTouched) trace.authors.unshift(author)
    }
  }
  return traces.map(({ authors }) => distinctAuthors(authors))
}

/** Whose work goes with a hunk. Where its lines cannot be traced, that is everyone who changed the file since `from`. */
export async function authorsOfDrop(
  engine: Engine,
  workspace: number,
  from: number,
  { path, renamedFrom, after, afterBytes, encoding }: Parsed<'plans/hunk'>,
): Promise<Author[]> {
  const places = { path, renamedFrom, from, ranges: [afterBytes], encoding }
  const traced = after === null ? undefined : await authorsOfHunks(engine, workspace, { ...places, after })
  if (traced?.[0]) return traced[0]
  const now = (await findScan(engine.db, workspace))?.seq ?? from
  return (await authorsBetween(engine.db, workspace, [from, now], [path]))(path)
}
