import type { ReactNode } from 'react'
import { nameOf } from '../../src-main/contract/paths.ts'

/** Folders of up to this many characters are hardly wider than a letter and an ellipsis. */
const SHORT_FOLDERS = 5

/** Where room is short the folders give way before the name does, but keep room for their ellipsis. */
export function PathLabel({ path, folder = false }: { readonly path: string; readonly folder?: boolean }): ReactNode {
  const name = path.endsWith('/') ? `${nameOf(path.slice(0, -1))}/` : nameOf(path)
  const folders = path.slice(0, path.length - name.length)
  const isShort = folders.length <= SHORT_FOLDERS
  return (
    <span title={path} className="flex min-w-0">
      <span className={isShort ? 'shrink-0 text-muted' : 'min-w-[2em] truncate text-muted'}>{folders}</span>
      <span className={isShort ? 'truncate' : 'max-w-[calc(100%-2em)] shrink-0 truncate'}>
        {folder ? `${name}/` : name}
      </span>
    </span>
  )
}
