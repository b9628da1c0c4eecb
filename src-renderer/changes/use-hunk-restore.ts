import type { Change } from '../../src-main/contract/files.ts'
import type { HunkAction } from '../diff/text-view.tsx'
import { openPlan } from '../rewind/flow.ts'
import { useStrings } from './strings.ts'

/** `snapshot` holds the change's earlier side. A file that was added or deleted is restored whole. */
export function useHunkRestore(workspace: string, snapshot: string | null, change: Change): HunkAction | undefined {
  const t = useStrings()
  const { path, before, after } = change
  if (snapshot === null || before.kind !== 'file' || after.kind !== 'file') return undefined
  return {
    label: t.restoreHunk,
    run: (hunk, encoding) =>
      openPlan({
        kind: 'hunk',
        workspace,
        snapshot,
        path,
        before: before.hash,
        after: after.hash,
        beforeBytes: hunk.before.bytes,
        afterBytes: hunk.after.bytes,
        encoding,
      }),
  }
}
