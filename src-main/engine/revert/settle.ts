import { createHash } from 'node:crypto'
import type { Choice, Conflict, ConflictReason, Target } from '../../contract/conflicts.ts'
import { Refused } from '../../contract/refusal.ts'
import type { Engine } from '../engine.ts'
import { type Alternatives, withBytes } from './take-back.ts'

export interface Settlement {
  readonly path: string
  readonly id: string
  readonly choice: Choice | readonly Choice[]
}

/** Describes a conflict. `target` is what the user's choice makes of the path, if there is one. */
export async function settleConflict(
  engine: Engine,
  path: string,
  { kept, reverted, reason }: Alternatives & { readonly reason: ConflictReason },
  settlement: Settlement | undefined,
): Promise<{ conflict: Conflict; target?: Target }> {
  const texts = reason === 'lines' && kept.kind === 'file' && reverted.kind === 'file' ? { kept, reverted } : undefined
  const hunks = texts ? await engine.differ.conflictHunks(texts.kept.hash, texts.reverted.hash) : []
  const identity = JSON.stringify([kept, reverted, hunks.map((hunk) => [hunk.kept, hunk.reverted])])
  const id = createHash('sha256').update(identity).digest('hex').slice(0, 24)
  const choice = settlement?.id === id ? settlement.choice : null
  const conflict = { path, id, reason, kept, reverted, hunks: hunks.map(({ shown }) => shown), choice }
  if (choice === null) return { conflict }
  if (choice === 'keep' || choice === 'revert') return { conflict, target: choice === 'keep' ? kept : reverted }

  const refuse = (why: string): Refused => new Refused('bad-request', `${JSON.stringify(path)} ${why}.`, [path])
  if (!texts || hunks.length === 0) throw refuse('can only be settled whole: keep it, or take it back')
  if (choice !== 'both' && choice.length !== hunks.length)
    throw refuse(`needs one choice for each of its conflicts, ${hunks.length} in all`)
  const reader = engine.store.content.reader()
  const [ours, theirs] = [await reader.read(texts.kept.hash), await reader.read(texts.reverted.hash)]
  const pieces: Buffer[] = []
  let at = 0
  for (const [index, hunk] of hunks.entries()) {
    const chosen = choice === 'both' ? choice : choice[index]
    pieces.push(ours.subarray(at, chosen === 'revert' ? hunk.kept.start : hunk.kept.end))
    if (chosen === 'both') pieces.push(Buffer.from(hunk.joint))
    if (chosen !== 'keep') pieces.push(theirs.subarray(hunk.reverted.start, hunk.reverted.end))
    at = hunk.kept.end
  }
  return { conflict, target: await withBytes(engine, texts.kept, Buffer.concat([...pieces, ours.subarray(at)])) }
}
