import type { PathState, TreeEntry } from '../../contract/files.ts'
import { byPath, isOutside, parentOf } from '../../contract/paths.ts'
import type { Reader } from '../../engine/store/database.ts'
import { childrenAt } from '../../engine/store/versions.ts'
import { lookUp, type View } from '../../engine/workspace/compare.ts'

export async function listFolder(
  reader: Reader,
  workspace: number,
  view: View,
  now: View,
  folder: string,
): Promise<TreeEntry[]> {
  const preImages = [...(view.preImages ?? [])].filter(([path]) => !isOutside(path) && parentOf(path) === folder)
  const states = [...new Map([...(await childrenAt(reader, workspace, view.seq, folder)), ...preImages])].filter(
    ([, state]) => state.kind !== 'absent' && !(state.kind === 'unknown' && state.reason === 'internal'),
  )
  const today = await lookUp(
    reader,
    workspace,
    now,
    states.map(([path]) => path),
  )
  return states
    .map(([path, state]) => ({ path, state, now: today.get(path) as PathState }))
    .sort((a, b) => Number(b.state.kind === 'folder') - Number(a.state.kind === 'folder') || byPath(a, b))
}
