import type { PathState } from '../../contract/files.ts'
import { Refused } from '../../contract/refusal.ts'
import { locate, lstat } from '../disk/disk.ts'
import type { Rules } from '../store/scans.ts'
import type { VersionRow } from '../store/version-row.ts'
import type { VersionChanges } from '../store/versions.ts'
import type { ReadFile, ReadJob, ReadResult } from '../workers/read-files.ts'
import { Coverage } from './coverage.ts'
import { GitRepository } from './git-repository.ts'
import { Guide } from './guide.ts'
import { KnownTree } from './known-tree.ts'
import { RuleFiles } from './rule-files.ts'
import type { StatRound } from './stat-table.ts'
import { ABSENT } from './states.ts'
import { type PendingRead, type ScanRequest, Walk } from './walk.ts'

export type { ScanRequest }

export interface ScanOutcome {
  readonly versions: VersionChanges
  readonly filesChanged: boolean
  readonly rules: Rules
  readonly gitHead: string | null
  readonly crowded: readonly string[]
  /** What was read for each path in `reread`. */
  readonly reread: ReadonlyMap<string, ReadFile>
}

/** Lives in a workspace's worker. A scan is `walk`, then reading the files it returns, then `finish`. */
export class Scanner {
  readonly #root: string
  readonly #tree: KnownTree
  readonly #ruleFiles: RuleFiles
  readonly #guide: Guide
  readonly #repositories = new Map<string, GitRepository>()
  #underWay:
    (Pick<ScanOutcome, 'rules' | 'gitHead' | 'crowded'> & { reads: PendingRead[]; reread: Set<string> }) | undefined

  constructor(root: string, rowsJson: string, askForHelp: (round: StatRound) => void) {
    this.#root = root
    this.#tree = new KnownTree(JSON.parse(rowsJson) as VersionRow[])
    this.#ruleFiles = new RuleFiles(root)
    this.#guide = new Guide(root, askForHelp)
  }

  async walk(request: ScanRequest): Promise<ReadJob[]> {
    const stats = lstat(locate(this.#root, ''))
    if (!stats && !request.mayBeMissing) throw new Refused('missing-folder', `The folder ${this.#root} does not exist.`)
    if (stats && !stats.isDirectory()) {
      throw new Refused(
        'missing-folder',
        `${this.#root} is now a link or a file, so move it aside to restore the folder.`,
      )
    }
    const top = GitRepository.topAround(this.#root)
    const repository = top === undefined ? undefined : this.#repositoryAt(top)
    const coverage = new Coverage(this.#root, request.rules, request.reserved, this.#ruleFiles, (at) =>
      this.#repositoryAt(at),
    )
    const guide = this.#guide
    await guide.prepare(request, stats, () => [...this.#repositories.values()].some((known) => known.hasIndexChanged()))
    // With these in the rules' key, a change to any of them brings every path back into view.
    const outermost = coverage.outermost(repository, top, request.maxFileBytes, request.damaged.length)
    const run = (): Walk => new Walk(this.#root, this.#tree, coverage, guide, request).run(outermost, stats)
    let walk = run()
    if (guide.needsFullWalk) {
      guide.widen()
      walk = run()
    }
    const { reads, crowded } = walk
    this.#underWay = {
      reads,
      crowded,
      reread: new Set(request.reread),
      rules: coverage.exclusions.rules,
      gitHead: repository?.head() ?? null,
    }
    return reads.map(({ path, size, limit, waitsForLock }) => ({ path, size, limit, waitsForLock }))
  }

  finish(results: readonly ReadResult[]): ScanOutcome {
    if (!this.#underWay) throw new Error('no walk to finish')
    const { reads, reread: wanted, ...found } = this.#underWay
    this.#underWay = undefined
    const reread = new Map<string, ReadFile>()
    reads.forEach((read, index) => {
      const result = results[index] as ReadResult
      const { folder, name, isListedWhole, verdict } = read
      if (result === 'gone' && isListedWhole) return this.#tree.remove(folder, name, true)
      const stamp = typeof result === 'string' || result.racy ? null : result.stamp
      if (!stamp) this.#guide.keepInView(read.path)
      Object.assign(this.#tree.set(folder, name, stateOf(read, result), stamp, isListedWhole), {
        verdict,
        wasFolder: false,
      })
      if (typeof result !== 'string' && wanted.has(read.path)) reread.set(read.path, result)
    })
    return { ...found, ...this.#tree.takeChanges(), reread }
  }

  countFiles(paths: readonly string[]): number {
    return paths.reduce((count, path) => count + this.#tree.countFiles(path), 0)
  }

  #repositoryAt(top: string): GitRepository {
    const repository = this.#repositories.get(top) ?? new GitRepository(top, this.#root)
    this.#repositories.set(top, repository)
    return repository
  }
}

function stateOf({ size, modified, gitIgnored }: PendingRead, result: ReadResult): PathState {
  if (result === 'gone') return ABSENT
  if (typeof result === 'string') return { kind: 'unknown', reason: result, size, modified }
  const file = { kind: 'file', hash: result.hash, size: result.stamp.size, mode: result.mode } as const
  return gitIgnored ? { ...file, gitIgnored } : file
}
