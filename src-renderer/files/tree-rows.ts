import type { TreeEntry } from '../../src-main/contract/files.ts'

export interface TreeRow extends TreeEntry {
  readonly depth: number
}

/** The entries in view, each open folder followed by its own. `opened` holds the open folders that have loaded. */
export function treeRows(opened: ReadonlyMap<string, readonly TreeEntry[]>, folder = '', depth = 0): TreeRow[] {
  return (opened.get(folder) ?? []).flatMap((entry) => [
    { ...entry, depth },
    ...treeRows(opened, entry.path, depth + 1),
  ])
}

type Fate = 'deleted' | 'changed' | 'unprotected'

/** What has become of an entry since its snapshot, leaving aside what a folder holds. */
export function fateOf({ state, now }: TreeEntry): Fate | null {
  if (now.kind === 'absent') return 'deleted'
  if (state.kind === 'unknown') return null
  if (now.kind === 'unknown') return 'unprotected'
  if (state.kind === 'link') return now.kind === 'link' && now.target === state.target ? null : 'changed'
  if (now.kind === 'link' || now.kind !== state.kind || now.mode !== state.mode) return 'changed'
  return state.kind === 'file' && now.kind === 'file' && now.hash !== state.hash ? 'changed' : null
}
