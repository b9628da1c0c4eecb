import type { PathState } from '../../contract/files.ts'
import { keepingSums } from './checksums.ts'
import { type Reader, selectJson, type Transaction } from './database.ts'
import { IS_REPOSITORY, STATE_ROW, stateOfRow, VERSION_ROW, type VersionRow } from './version-row.ts'

// Each workspace has one line of scans, numbered by `seq`. A version of a path holds from the scan `since` up to,
// and not including, the scan `until`. So a scan costs only what changed.

/** The recovery copies of a workspace's repositories share its scans, under an id that keeps them out of all else. */
export const repositoriesOf = (workspace: number): number => -workspace

export type States = Map<string, PathState>

const HOLDS_AT_SEQ = 'since <= $seq AND (until IS NULL OR until > $seq)'

async function selectStates(
  reader: Reader,
  rest: string,
  parameters: Record<`$${string}`, string | number>,
): Promise<States> {
  const rows = await selectJson<VersionRow>(reader, STATE_ROW, rest, parameters)
  return new Map(rows.map((row) => [row[0], stateOfRow(row)]))
}

/** Rows cross between SQLite and the workers this many at a time. One large buffer would leave the allocator holding more. */
export const ROWS_PER_SLICE = 2000

// A damaged key is out of order and may lead a search back, so each slice tests its lower bound again with `+`.

/** The newest version of every path, as JSON arrays that only the scanner parses. */
export async function* latestRows(reader: Reader, workspace: number): AsyncGenerator<string> {
  for (let after = ''; ;) {
    const slice = await reader.get<{ json: string; last: string | null }>(
      `SELECT json_group_array(${VERSION_ROW}) AS json, max(path) AS last FROM (SELECT * FROM versions
       WHERE workspace = ?1 AND path > ?2 AND +path > ?2 AND +until IS NULL ORDER BY path LIMIT ${ROWS_PER_SLICE})`,
      [workspace, after],
    )
    if (!slice?.last) return
    yield slice.json
    after = slice.last
  }
}

/** Part of what a scan found different. All that is `closed` comes before what is `opened`. */
export interface VersionSlice {
  /**
   * `closed`: paths whose newest version ends. `opened`: `VersionRow`s that begin.
   * `restamped`: `VersionRow`s whose content is the same under a new stamp.
   * `filled`: `VersionRow`s of files that were only seen, and have now been read as they were then.
   */
  readonly change: 'closed' | 'opened' | 'restamped' | 'filled'
  /** A JSON array. */
  readonly rows: string
}

const NEWEST_OF = (path: string): string =>
  `(SELECT max(since) FROM versions AS newest WHERE newest.workspace = $workspace AND newest.path = ${path} AND +newest.until IS NULL)`

const putRows = (since: string): string =>
  `INSERT OR REPLACE INTO versions SELECT $workspace, value ->> 0, ${since}, NULL, value ->> 1, value ->> 2, value ->> 3,
     unhex(value ->> 4), value ->> 5, value ->> 6, value ->> 7, value ->> 8, value ->> 9, value ->> 10 FROM json_each($rows) AS item`

const WRITES: Readonly<Record<VersionSlice['change'], string>> = {
  closed: `UPDATE versions SET until = $seq, ctime = NULL, inode = NULL WHERE (workspace, path, since) IN
    (SELECT $workspace, item.value, ${NEWEST_OF('item.value')} FROM json_each($rows) AS item)`,
  // The second part of a scan may replace what its first part opened.
  opened: putRows('$seq'),
  filled: putRows(NEWEST_OF('item.value ->> 0')),
  restamped: `INSERT INTO versions (workspace, path, since, kind, mtime, ctime, inode)
    SELECT $workspace, item.value ->> 0, ${NEWEST_OF('item.value ->> 0')}, 'file', item.value ->> 6, item.value ->> 7, item.value ->> 8
    FROM json_each($rows) AS item WHERE true
    ON CONFLICT DO UPDATE SET mtime = excluded.mtime, ctime = excluded.ctime, inode = excluded.inode`,
}

/** The scan `$seq` must be inserted first. */
export async function writeVersions(
  transaction: Transaction,
  $workspace: number,
  $seq: number,
  { change, rows: $rows }: VersionSlice,
): Promise<void> {
  const write = (): Promise<void> =>
    transaction.run(WRITES[change], {
      $workspace,
      $rows,
      ...((change === 'closed' || change === 'opened') && { $seq }),
    })
  if (change === 'restamped') return write()
  const path = change === 'closed' ? 'item.value' : 'item.value ->> 0'
  const since =
    change === 'opened'
      ? '$seq'
      : `(SELECT max(since) FROM versions AS last WHERE last.workspace = $workspace AND last.path = ${path} AND last.since <= $seq)`
  const touched = `(workspace, path, since) IN (SELECT $workspace, ${path}, ${since} FROM json_each($rows) AS item)`
  await keepingSums(transaction, 'versions', touched, { $workspace, $rows, $seq }, write)
}

/** The recorded states of `paths` at a scan. A path with no record is left out. */
export function statesAt(reader: Reader, workspace: number, seq: number, paths: Iterable<string>): Promise<States> {
  return selectStates(
    reader,
    `FROM versions WHERE (workspace, path, since) IN (
       SELECT $workspace, item.value, (SELECT max(since) FROM versions AS held
         WHERE held.workspace = $workspace AND held.path = item.value AND held.since <= $seq)
       FROM json_each($paths) AS item
     ) AND (until IS NULL OR until > $seq)`,
    { $workspace: workspace, $seq: seq, $paths: JSON.stringify([...paths]) },
  )
}

export const ENDED_BETWEEN =
  'FROM versions INDEXED BY versions_until WHERE workspace = $workspace AND until > $low AND until <= $high AND since <= $low'
/** `since > 1` admits the partial index. It comes second, because SQLite starts its search at the first lower bound. */
export const BEGUN_BETWEEN = `FROM versions INDEXED BY versions_since WHERE workspace = $workspace
  AND since > $low AND since > 1 AND since <= $high AND (until IS NULL OR until > $high)`

/** The records that one of two scans has and the other has not, in the order of the arguments. */
export async function statesBetween(
  reader: Reader,
  workspace: number,
  from: number,
  to: number,
): Promise<[States, States]> {
  if (from === to) return [new Map(), new Map()]
  const range = { $workspace: workspace, $low: Math.min(from, to), $high: Math.max(from, to) }
  const [older, newer] = await Promise.all([
    selectStates(reader, ENDED_BETWEEN, range),
    selectStates(reader, BEGUN_BETWEEN, range),
  ])
  return from < to ? [older, newer] : [newer, older]
}

export function allStatesAt(reader: Reader, workspace: number, seq: number): Promise<States> {
  return selectStates(reader, `FROM versions WHERE workspace = $workspace AND +${HOLDS_AT_SEQ}`, {
    $workspace: workspace,
    $seq: seq,
  })
}

/** Unknown paths and partly known folders at a scan. */
export function unknownAt(reader: Reader, workspace: number, seq: number): Promise<States> {
  return selectStates(
    reader,
    `FROM versions INDEXED BY versions_unknown WHERE workspace = $workspace
     AND (kind = 'unknown' OR (kind = 'folder' AND detail IS NOT NULL)) AND ${HOLDS_AT_SEQ}`,
    { $workspace: workspace, $seq: seq },
  )
}

/** The folders whose content the latest scan looked at: those that it listed, and those around what git tracks in others. */
export const latestFolders = (reader: Reader, workspace: number): Promise<string[]> =>
  selectJson(
    reader,
    'path',
    `FROM versions AS own WHERE workspace = ?1 AND +until IS NULL AND kind = 'folder' AND (detail IS NULL OR EXISTS
       (SELECT 1 FROM versions WHERE workspace = ?1 AND path > own.path || '/' AND path < own.path || '0' AND +until IS NULL))`,
    [workspace],
  )

export function childrenAt(reader: Reader, workspace: number, seq: number, folder: string): Promise<States> {
  // '0' is the character after '/'.
  const within =
    folder === '' ? "$prefix = ''" : "path > $prefix AND path < substr($prefix, 1, length($prefix) - 1) || '0'"
  return selectStates(
    reader,
    `FROM versions WHERE workspace = $workspace AND ${within} AND NOT instr(substr(path, length($prefix) + 1), '/') AND +${HOLDS_AT_SEQ}`,
    { $workspace: workspace, $seq: seq, $prefix: folder === '' ? '' : `${folder}/` },
  )
}

export interface Version {
  readonly since: number
  readonly until: number | null
  readonly state: PathState
}

export async function versionsOf(reader: Reader, workspace: number, path: string): Promise<Version[]> {
  const rows = await selectJson<[number, number | null, VersionRow]>(
    reader,
    `json_array(since, until, ${STATE_ROW})`,
    'FROM versions WHERE workspace = ? AND path = ?',
    [workspace, path],
  )
  return rows.map(([since, until, row]) => ({ since, until, state: stateOfRow(row) }))
}

/** For each of `paths`, the versions that hold at some scan from `low` to `high`, oldest first. */
export async function versionsBetween(
  reader: Reader,
  workspace: number,
  low: number,
  high: number,
  paths: Iterable<string>,
): Promise<Map<string, Version[]>> {
  const rows = await selectJson<[number, number | null, VersionRow]>(
    reader,
    `json_array(since, until, ${STATE_ROW})`,
    `FROM versions WHERE workspace = ? AND path IN (SELECT value FROM json_each(?))
     AND +since <= ? AND (+until IS NULL OR +until > ?)`,
    [workspace, JSON.stringify([...paths]), high, low],
  )
  const versions = new Map<string, Version[]>()
  for (const [since, until, row] of rows.sort((a, b) => a[0] - b[0])) {
    const version = { since, until, state: stateOfRow(row) }
    if (!versions.get(row[0])?.push(version)) versions.set(row[0], [version])
  }
  return versions
}

/** The scans after the first at which a path that `matches` came, changed or went, in order. */
export async function scansChanging(
  reader: Reader,
  workspace: number,
  matches: (path: string) => boolean,
): Promise<number[]> {
  const versions = await selectJson<[string, number, number | null]>(
    reader,
    'json_array(path, since, until)',
    `FROM versions WHERE workspace = ? AND (since > 1 OR until IS NOT NULL) AND (kind <> 'unknown' OR size IS NOT NULL)`,
    [workspace],
  )
  const edges = versions.flatMap(([path, since, until]) => (matches(path) ? [since, until ?? since] : []))
  return [...new Set(edges)].filter((seq) => seq > 1).sort((a, b) => a - b)
}

type FileVersionRow = [since: number, until: number | null, VersionRow]

/** A slice at a time, so that a capture's queries and the event loop get their turn. */
export async function* fileVersions(reader: Reader, workspace: number): AsyncGenerator<FileVersionRow[]> {
  for (let after: [string, number] = ['', 0]; ;) {
    const rows = await selectJson<FileVersionRow>(
      reader,
      `json_array(since, until, ${VERSION_ROW}) ORDER BY path, since`,
      `FROM (SELECT * FROM versions WHERE workspace = ?1 AND (path, since) > (?2, ?3) AND (+path, +since) > (?2, ?3) AND kind = 'file'
       ORDER BY path, since LIMIT ${ROWS_PER_SLICE})`,
      [workspace, ...after],
    )
    const last: FileVersionRow | undefined = rows.at(-1)
    if (!last) return
    yield rows
    after = [last[2][0], last[0]]
  }
}

/** Those of `hashes` that some version or pre-image still has. */
export const stillHeld = (reader: Reader, hashes: readonly string[]): Promise<string[]> =>
  selectJson(
    reader,
    'DISTINCT lower(hex(hash))',
    `FROM (SELECT hash FROM versions UNION ALL SELECT hash FROM pre_images)
     WHERE hash IN (SELECT unhex(value) FROM json_each(?))`,
    [JSON.stringify(hashes)],
  )

/** All that is recorded below a folder. */
export const statesBelow = (reader: Reader, workspace: number, seq: number, folder: string): Promise<States> =>
  selectStates(
    reader,
    `FROM versions WHERE workspace = $workspace AND path > $folder || '/' AND path < $folder || '0' AND +${HOLDS_AT_SEQ}`,
    { $workspace: workspace, $seq: seq, $folder: folder },
  )

/** The top of each recovery copy at a scan. */
export const repositoriesAt = (reader: Reader, workspace: number, seq: number): Promise<States> =>
  selectStates(
    reader,
    `FROM versions INDEXED BY versions_repositories WHERE workspace = $workspace AND ${IS_REPOSITORY} AND ${HOLDS_AT_SEQ}`,
    { $workspace: repositoriesOf(workspace), $seq: seq },
  )

/** The tops of all repositories that have or had a copy. */
export const repositoriesEver = (reader: Reader, workspace: number): Promise<string[]> =>
  selectJson(
    reader,
    'DISTINCT path',
    `FROM versions INDEXED BY versions_repositories WHERE workspace = ? AND ${IS_REPOSITORY}`,
    [repositoriesOf(workspace)],
  )
