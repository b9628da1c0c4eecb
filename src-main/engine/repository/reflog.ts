// What moved a repository's HEAD, as its reflog tells. The wording is git's, which it never translates.
import { createHash } from 'node:crypto'
import { type GitMove, shortCommit } from '../../contract/git-moves.ts'
import type { ContentReader } from '../store/content.ts'
import type { LogEntry } from './refs.ts'

/** HEAD's way from one commit to the next. */
export interface Hop {
  readonly old: string
  readonly tip: string
  /** Who wrote the files that differ. `both`: a merge that someone finished by hand. */
  readonly writer: 'git' | 'someone' | 'both'
}

export interface LoggedMove extends GitMove {
  readonly hops: readonly Hop[]
}

const NAME_CHARACTERS = 200
const COMMANDS = ['checkout', 'commit', 'pull', 'merge', 'rebase', 'reset', 'cherry-pick', 'revert'] as const

function moveOf({ old, tip, message }: LogEntry): { move: LoggedMove; phase: string | undefined } {
  const [, command, given = '', phase, rest = ''] =
    /^([\w-]+)(?: (.*?))??(?: \(([\w -]+)\))?:(?: (.*))?$/.exec(message) ?? []
  const known = COMMANDS.find((each) => each === command) ?? 'moved'
  const kind = known === 'commit' && phase === 'amend' ? 'amend' : known
  const names: Partial<Record<GitMove['kind'], string | undefined>> = {
    checkout: /^moving from \S+ to (.+)/.exec(rest)?.[1],
    commit: rest,
    amend: rest,
    'cherry-pick': rest,
    merge: given,
    rebase: phase === 'start' ? /^checkout (.+)/.exec(rest)?.[1] : '',
    reset: /^moving to (.+)/.exec(rest)?.[1],
  }
  const name = Array.from((names[kind] ?? '').replace(/^[0-9a-f]{40,64}$/, shortCommit))
  // A rebase logs `continue` for the commit whose conflicts someone settled.
  const isByHand = known === 'commit' || known === 'moved' || phase === 'continue'
  const writer = known === 'commit' && phase === 'merge' ? 'both' : isByHand ? 'someone' : 'git'
  return {
    move: { kind, name: name.slice(0, NAME_CHARACTERS).join(''), commit: tip, hops: [{ old, tip, writer }] },
    phase,
  }
}

/** One for each command. A rebase logs every commit that it picks. */
export function movesIn(log: readonly LogEntry[]): LoggedMove[] {
  const moves: LoggedMove[] = []
  let isRebasing = false
  for (const entry of log) {
    const { move, phase } = moveOf(entry)
    const isOfRebase = phase !== undefined && (move.kind === 'rebase' || move.kind === 'pull')
    if (isRebasing && isOfRebase && phase !== 'start') {
      const begun = moves.pop()!
      moves.push({ ...begun, commit: move.commit, hops: [...begun.hops, ...move.hops] })
    } else {
      // A stash logs a reset that goes nowhere, and renaming a branch logs it as gone and made again.
      const staysPut = entry.old === entry.tip && (move.kind !== 'checkout' || / from (\S+) to \1$/.test(entry.message))
      if ((staysPut && !isOfRebase) || entry.message.startsWith('Branch: renamed')) continue
      moves.push(move)
    }
    isRebasing = isOfRebase && phase !== 'finish' && phase !== 'abort'
  }
  return moves
}

function hashesOfPrefixes(bytes: Buffer, sizes: readonly number[]): Set<string> {
  const hash = createHash('sha256')
  const hashUpTo = (size: number, index: number, sorted: number[]): string =>
    hash
      .update(bytes.subarray(sorted[index - 1] ?? 0, size))
      .copy()
      .digest('hex')
  return new Set(sizes.toSorted((a, b) => a - b).map(hashUpTo))
}

/**
 * The lines that each version of a log has and the one before it lacks; none for the first. A log only grows until git
 * expires it, so mostly the newest version alone is read.
 */
export async function linesAdded(
  content: ContentReader,
  versions: readonly { readonly hash: string; readonly size: number }[],
): Promise<string[]> {
  const added = versions.map(() => '')
  for (let at = versions.length - 1; at > 0; at--) {
    const bytes = await content.read(versions[at]!.hash)
    const prefixes = hashesOfPrefixes(
      bytes,
      versions.slice(0, at).map(({ size }) => size),
    )
    for (; at > 0 && prefixes.has(versions[at - 1]!.hash); at--)
      added[at] = bytes.toString('utf8', versions[at - 1]!.size, versions[at]!.size)
    if (at === 0) break
    const known = new Set((await content.read(versions[at - 1]!.hash)).toString().split('\n'))
    const lines = bytes.toString('utf8', 0, versions[at]!.size).split('\n')
    added[at] = lines.filter((line) => !known.has(line)).join('\n')
  }
  return added
}
