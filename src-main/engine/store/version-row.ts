import type { FolderState, PathState, UnknownReason } from '../../contract/files.ts'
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
]

export const STATE_COLUMNS = 'path, kind, mode, size, lower(hex(hash)), detail'
export const VERSION_ROW = `json_array(${STATE_COLUMNS}, mtime, ctime, inode)`

export function toRow(path: string, state: PathState, stamp: Stamp | null): VersionRow {
  const times = [stamp?.mtime ?? null, stamp?.ctime ?? null, stamp?.inode ?? null] as const
  switch (state.kind) {
    case 'file':
      return [path, 'file', state.mode, state.size, state.hash, state.gitIgnored ? 'git-ignored' : null, ...times]
    case 'link':
      return [path, 'link', null, null, null, state.target]
    case 'folder':
      return [path, 'folder', state.mode, null, null, state.partial ?? null]
    case 'unknown':
      return [path, 'unknown', null, state.size ?? null, null, state.reason, state.modified ?? null]
    case 'absent':
      return [path, 'absent', null, null, null, null]
  }
}

export function stateOfRow([, kind, mode, size, hash, detail, mtime]: VersionRow): PathState {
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
