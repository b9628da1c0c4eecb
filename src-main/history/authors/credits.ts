// Whom the review names beside a hunk, and how sure that is.
import { isOwnWork } from '../../contract/authors.ts'
import { NOW } from '../../contract/history.ts'
import { Refused } from '../../contract/refusal.ts'
import type { Credit } from '../../contract/review.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import { type Author, turnId, turnsOfAuthor } from '../../contract/steps.ts'
import type { Engine } from '../../engine/engine.ts'
import { findScan } from '../../engine/store/scans.ts'
import { getSnapshot } from '../../engine/store/snapshots.ts'
import { authorsOfHunks } from './hunk-authors.ts'
import { authorsBetween } from './path-authors.ts'

function creditsOfAuthor(author: Author): Credit[] {
  if (author.kind === 'restore') return []
  if (author.kind === 'outside') return [{ kind: 'outside', isSure: true }]
  const turns = turnsOfAuthor(author)
  if (turns.length === 0) return [{ kind: 'unknown' }]
  return turns.map(({ session, turn }) => ({
    kind: 'turn',
    session,
    turn,
    isSure: isOwnWork(author, [{ session, from: turn, to: turn + 1 }]),
  }))
}

/** Each once, the latest first. A restore is named only where nobody else is. */
function creditsOf(authors: readonly Author[]): Credit[] {
  const credits = new Map<string, Credit>()
  for (const credit of authors.toReversed().flatMap(creditsOfAuthor)) {
    const key = credit.kind === 'turn' ? turnId(credit) : credit.kind
    if (!credits.has(key) || ('isSure' in credit && credit.isSure)) credits.set(key, credit)
  }
  return credits.size > 0 ? [...credits.values()] : [{ kind: authors.length > 0 ? 'restore' : 'unknown' }]
}

/** A version that cannot be read ends the trace of its own file alone. */
function untraced(error: unknown): undefined {
  if (!(error instanceof Refused)) throw error
}

export async function creditsOfHunks(
  engine: Engine,
  workspace: number,
  { snapshot, to, after, ...places }: Omit<Parsed<'review/authors'>['files'][number], 'workspace'>,
): Promise<Credit[][]> {
  const { db } = engine
  const { seq: from } = await getSnapshot(db, workspace, snapshot)
  const traced =
    after === null ? undefined : await authorsOfHunks(engine, workspace, { ...places, after, from }).catch(untraced)
  if (traced) return traced.map(creditsOf)

  const end = to === NOW ? await findScan(db, workspace) : await getSnapshot(db, workspace, to)
  const paths = [places.renamedFrom ?? [], places.path].flat()
  const credits = creditsOf(paths.flatMap(await authorsBetween(db, workspace, [from, end?.seq ?? from], paths)))
  // Of a file's several authors, any may have written lines that cannot be traced.
  const guessed = credits.map((each) => (credits.length > 1 && 'isSure' in each ? { ...each, isSure: false } : each))
  return places.ranges.map(() => guessed)
}
