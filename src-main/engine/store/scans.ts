import { checksumOfScan } from './checksums.ts'
import { type Reader, selectJson, type Transaction } from './database.ts'
import { IS_IN_ORDER } from './snapshots.ts'

/** What is never stored, written or deleted. */
export interface Rules {
  /** The text of each `.turnbackignore` and `.filesnapignore`, by path. One that has gone keeps its last text. */
  readonly ignoreFiles: Readonly<Record<string, string>>
  readonly excludes: readonly string[]
  readonly excludeExtensions: readonly string[]
  readonly forgotten: readonly string[]
  /** Left out where there are none, as in the rules that releases stored. */
  readonly excludePaths?: readonly string[]
}

/** One recorded state of a workspace. Snapshots point at scans; previews make scans that no snapshot points at. */
export interface Scan {
  readonly seq: number
  /** Rises only when a file changed, and not when just the coverage, the rules or git's HEAD did. */
  readonly revision: number
  readonly rules: Rules
  readonly gitHead: string | null
}

/** The scan `seq`, or the newest one. */
export async function findScan(
  reader: Reader,
  workspace: number,
  seq = Number.MAX_SAFE_INTEGER,
): Promise<Scan | undefined> {
  const row = await reader.get<Omit<Scan, 'rules'> & { rules: string }>(
    `SELECT seq, revision, rules, git_head AS gitHead FROM scans JOIN rule_sets ON id = rule_set
     WHERE workspace = ? AND seq <= ? ORDER BY seq DESC LIMIT 1`,
    [workspace, seq],
  )
  return row && { ...row, rules: JSON.parse(row.rules) as Rules }
}

/** It starts with the paths of the scan before it, so insert it before its versions. A second call changes its rules. */
export async function insertScan(transaction: Transaction, workspace: number, scan: Scan): Promise<void> {
  const rules = JSON.stringify(scan.rules)
  await transaction.run('INSERT OR IGNORE INTO rule_sets (rules) VALUES (?)', [rules])
  await transaction.run(
    `INSERT INTO scans (workspace, seq, revision, rule_set, git_head, checksum, versions_sum)
     SELECT ?1, ?2, ?3, id, ?4, ?5, coalesce((SELECT versions_sum FROM scans WHERE workspace = ?1 ORDER BY seq DESC LIMIT 1), 0)
     FROM rule_sets WHERE rules = ?6
     ON CONFLICT DO UPDATE SET (revision, rule_set, git_head, checksum) = (?3, excluded.rule_set, ?4, ?5)`,
    [workspace, scan.seq, scan.revision, scan.gitHead, checksumOfScan({ ...scan, workspace, rules }), rules],
  )
}

export const sameRules = (a: Rules, b: Rules): boolean => JSON.stringify(a) === JSON.stringify(b)

/** The scans after `since` that found git's HEAD at another commit, in order. */
export const headChanges = (reader: Reader, workspace: number, since: number): Promise<[seq: number, head: string][]> =>
  selectJson(
    reader,
    'json_array(seq, git_head) ORDER BY seq',
    `FROM (SELECT seq, git_head, lag(git_head) OVER (ORDER BY seq) AS earlier FROM scans
       WHERE workspace = ? AND seq >= ? AND git_head NOT NULL) WHERE git_head <> earlier`,
    [workspace, since],
  )

/** A look at git's HEAD. */
export interface Sighting {
  readonly seq: number
  readonly head: string
  /** That of its snapshot or, for a scan that has none, of the next one. Infinite if none follows. */
  readonly time: number
}

/**
 * In order, one for each snapshot and for each scan without one. They begin over a second before the scan `since`, so
 * that none is parted from the others of its second.
 */
export async function sightingsSince(reader: Reader, workspace: number, since: number): Promise<Sighting[]> {
  const rows = await selectJson<[seq: number, head: string, time: number | null]>(
    reader,
    'json_array(scans.seq, git_head, time) ORDER BY scans.seq, time',
    `FROM scans LEFT JOIN snapshots ON snapshots.workspace = ?1 AND snapshots.seq = scans.seq AND ${IS_IN_ORDER}
     WHERE scans.workspace = ?1 AND git_head NOT NULL AND scans.seq >= coalesce((
       SELECT seq FROM snapshots WHERE workspace = ?1 AND seq <= ?2
         AND time < (SELECT min(time) - 1000 FROM snapshots WHERE workspace = ?1 AND seq = ?2)
       ORDER BY seq DESC LIMIT 1), 0)`,
    [workspace, since],
  )
  let next = Infinity
  return rows
    .reverse()
    .map(([seq, head, time]) => ({ seq, head, time: (next = time ?? next) }))
    .reverse()
}
