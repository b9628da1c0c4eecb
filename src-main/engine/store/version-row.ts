import { classOf, type FolderState, type PathState, type UnknownReason } from '../../contract/files.ts'
import type { Stamp } from '../disk/stamp.ts'

/** A row of `versions` as a JSON array, the form in which rows move between SQLite and the workers. */
export type VersionRow = readonly [
  path: string,
  kind: PathState['kind'],
  mode: number | null,
  size: number | null,
  hash: string | null,
  detail: string | null,
  mtime?: number | null,
  ctime?: number | null,
  inode?: number | null,
  flags?: number | null,
  origin?: number | null,
]

export const STATE_COLUMNS = 'path, kind, mode, size, lower(hex(hash)), detail'
export const VERSION_ROW = `json_array(${STATE_COLUMNS}, mtime, ctime, inode, flags, origin)`
/** The same without a file's stamp, which only the scanner needs and which is slow to parse. */
export const STATE_ROW = `json_array(${STATE_COLUMNS}, iif(kind = 'file', NULL, mtime), NULL, NULL, flags, origin)`

/** The lowest two bits of `flags`. */
const CLASSES = [undefined, 'data', 'rebuildable', 'repository'] as const
const SERVER_FLAG = 4
/** A folder's `mtime` is the budget that it is over, in bytes or, with this flag, in paths. */
const OVER_PATHS_FLAG = 8
export const IS_DATA = 'flags & 3 IS 1'
export const IS_SERVER = `flags & ${SERVER_FLAG}`
export const IS_REPOSITORY = 'flags = 3'

export function toRow(path: string, state: PathState, stamp: Stamp | null): VersionRow {
  const row = plainRow(path, state, stamp)
  const { server, over }: Partial<FolderState> = state.kind === 'folder' ? state : {}
  const flags =
    CLASSES.indexOf(classOf(state)) + (server ? SERVER_FLAG : 0) + (over?.unit === 'paths' ? OVER_PATHS_FLAG : 0)
  const origin = 'inode' in state ? state.inode : undefined
  if (flags === 0 && origin === undefined) return row
  const [, kind, mode, size, hash, detail, mtime = over?.limit ?? null, ctime = null, inode = null] = row
  return [path, kind, mode, size, hash, detail, mtime, ctime, inode, flags || null, origin ?? null]
}

function plainRow(path: string, state: PathState, stamp: Stamp | null): VersionRow {
  const times = [stamp?.mtime ?? null, stamp?.ctime ?? null, stamp?.inode ?? null] as const
  switch (state.kind) {
    case 'file':
      return [path, 'file', state.mode, state.size, state.hash, state.gitIgnored ? 'git-ignored' : null, ...times]
    case 'link':
      return [path, 'link', null, null, null, state.target]
    case 'folder':
      return [path, 'folder', state.mode, state.entries ?? null, null, state.partial ?? null]
    case 'unknown':
      return [path, 'unknown', null, state.size ?? null, null, state.reason, state.modified ?? null]
    case 'absent':
      return [path, 'absent', null, null, null, null]
  }
}

export function stateOfRow(row: VersionRow): PathState {
  const state = plainState(row)
  const [, kind, , size, , , mtime, , , flags, origin] = row
  if (!flags && typeof origin !== 'number') return state
  const pathClass = CLASSES[(flags ?? 0) & 3]
  return {
    ...state,
    ...(pathClass && { class: pathClass }),
    ...((flags ?? 0) & SERVER_FLAG ? { server: true } : {}),
    ...(kind === 'folder' && size !== null && { entries: size }),
    ...(kind === 'folder' &&
      typeof mtime === 'number' && {
        over: { unit: (flags ?? 0) & OVER_PATHS_FLAG ? 'paths' : 'bytes', limit: mtime },
      }),
    ...(typeof origin === 'number' && { inode: origin }),
  } as PathState
}

function plainState([, kind, mode, size, hash, detail, mtime]: VersionRow): PathState {
  switch (kind) {
    case 'file': {
      const file = { kind, hash: hash ?? '', size: size ?? 0, mode: mode ?? 0 }
      return detail ? { ...file, gitIgnored: true } : file
    }
    case 'link':
      return { kind, target: detail ?? '' }
    case 'folder':
      return detail ? { kind, mode: mode ?? 0, partial: detail as FolderState['partial'] } : { kind, mode: mode ?? 0 }
    case 'unknown': {
      const reason = detail as UnknownReason
      return size === null ? { kind, reason } : { kind, reason, size, modified: mtime ?? 0 }
    }
    case 'absent':
      return { kind }
  }
}

export function stampOfRow([, , , size, , , mtime, ctime, inode]: VersionRow): Stamp | null {
  return typeof ctime === 'number' ? { size: size ?? 0, mtime: mtime ?? 0, ctime, inode: inode ?? 0 } : null
}
