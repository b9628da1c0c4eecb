import { useCallback, useEffect, useLayoutEffect, useState } from 'react'
import { createStore, type StoreApi, useStore } from 'zustand'
import { isUpToDate, type StreamFile } from './items.ts'
import type { Files } from './use-files.ts'

/** Files that are loaded before they scroll into view. */
const [FILES_BEHIND, FILES_AHEAD] = [3, 8]
/** They are asked for this many at a time, because every arrival has the whole stream laid out again. */
const FILES_PER_PAGE = 16

/** The path of the file that is being read. It is a store, so that a scroll redraws only those that show it. */
export type CurrentFile = StoreApi<string | undefined>

interface ViewInput extends Files {
  readonly cursorPath: string | undefined
  /** The file that a command is waiting for. */
  readonly awaited: string | undefined
  /** A search needs every file. */
  readonly needsAll: boolean
}

interface View {
  /** Takes the first and last file in view, by index. */
  readonly onView: (first: number, last: number) => void
  readonly current: CurrentFile
  /** The cursor's file, while it is in view. */
  readonly cursorFile: StreamFile | undefined
}

/** Follows which files are in view, and loads them and their neighbours. */
export function useView({ files, placeOf, loader, requestsFor, cursorPath, awaited, needsAll }: ViewInput): View {
  const [view] = useState(() => createStore(() => ({ first: 0, last: 0 })))
  const [current] = useState(() => createStore<string | undefined>(() => undefined))

  const start = useStore(view, ({ first }) => FILES_PER_PAGE * Math.floor((first - FILES_BEHIND) / FILES_PER_PAGE))
  const end = useStore(view, ({ last }) => FILES_PER_PAGE * Math.ceil((last + 1 + FILES_AHEAD) / FILES_PER_PAGE))
  useEffect(() => {
    const { first } = view.getState()
    const near = [...files.slice(first, end), ...files.slice(Math.max(start, 0), first).reverse()]
    const urgent = files[placeOf(awaited)] ?? []
    const unsearched = needsAll ? files.filter((file) => !isUpToDate(file)) : []
    loader.want(requestsFor([urgent, near.filter(({ isOpen }) => isOpen), unsearched].flat()))
  })

  const cursorAt = placeOf(cursorPath)
  const isCursorInView = useStore(view, ({ first, last }) => first <= cursorAt && cursorAt <= last)
  useLayoutEffect(() => {
    const follow = (): void => current.setState(isCursorInView ? cursorPath : files[view.getState().first]?.change.path)
    follow()
    return view.subscribe(follow)
  }, [view, current, files, cursorPath, isCursorInView])

  const onView = useCallback((first: number, last: number) => view.setState({ first, last }), [view])
  return { onView, current, cursorFile: isCursorInView ? files[cursorAt] : undefined }
}
