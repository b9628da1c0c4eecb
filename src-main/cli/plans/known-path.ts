import { ancestorsOf, isOutside, nameOf, parentOf } from '../../contract/paths.ts'
import type { Plan } from '../../contract/plan.ts'
import { Refused } from '../../contract/refusal.ts'
import { listNames, locate, lstat } from '../../engine/disk/disk.ts'

/** Outermost first, so that a folder is listed only once its own spelling is known to be right. */
const withAncestors = (path: string): string[] => [path, ...ancestorsOf(path)].toReversed()
const folded = (path: string): string => path.normalize().toLowerCase()

/** macOS and Windows find a file under any letter case, but a plan knows it only as its folder lists it. */
function isSpeltOnDisk(workspace: string, path: string): boolean {
  if (!lstat(locate(workspace, path))) return false
  // A path outside the workspace is canonical already.
  return (
    isOutside(path) ||
    withAncestors(path).every((each) => listNames(locate(workspace, parentOf(each))).includes(nameOf(each)))
  )
}

/** A mistyped `--exclude` would overwrite the very file that the user meant to keep. */
export function assertKnown(
  workspace: string,
  { items, skipped, refused }: Pick<Plan, 'items' | 'skipped' | 'refused'>,
  path: string,
): void {
  const planned = [...items, ...skipped, ...refused].flatMap((item) => withAncestors(item.path))
  if (planned.includes(path) || isSpeltOnDisk(workspace, path)) return
  const meant = planned.find((each) => folded(each) === folded(path))
  const message =
    meant === undefined
      ? `"${path}" is neither in the plan nor on disk.`
      : `"${path}" is not in the plan, which spells it "${meant}".`
  throw new Refused('unknown-path', message, [path])
}
