import type { ReactNode } from 'react'
import { isOutside } from '../../src-main/contract/paths.ts'
import { useRoute } from '../api/queries.ts'
import { RevealButton } from '../workspaces/reveal-button.tsx'

/** The shell shows only paths inside a workspace. */
export function RevealPath({ workspace, path }: { readonly workspace: string; readonly path: string }): ReactNode {
  const found = useRoute('workspaces/list', {}).data?.workspaces.find(({ id }) => id === workspace)
  return found && !isOutside(path) && <RevealButton workspace={found} path={path} />
}
