import { useEffect, useMemo, useState } from 'react'
import { useStore } from 'zustand'
import type { Range } from '../../../src-main/contract/diff.ts'
import { type Change, isData } from '../../../src-main/contract/files.ts'
import { byPath } from '../../../src-main/contract/paths.ts'
import { imageTypeOf } from '../diff/image-view.tsx'
import { sidesOf } from '../diff/notices.ts'
import { pickedEncoding, useEncodings, usePreferences } from '../diff/preferences.ts'
import { fileOf, hasContent, isPending, type StreamFile } from './items.ts'
import { Loader, type Request } from './loader.ts'
import type { Strip, ViewedMarks } from './props.ts'

/** What the user has done to how one file is shown. */
export interface Look {
  /** It holds until the file's viewed mark changes. */
  readonly fold?: { readonly isOpen: boolean; readonly whileViewed: boolean } | undefined
  readonly revealed?: readonly Range[]
  /** For an image. */
  readonly asText?: boolean
}

interface FilesInput {
  readonly workspace: string
  readonly changes: readonly Change[]
  readonly matches: (path: string) => boolean
  readonly strips: readonly Strip[]
  readonly viewed: ViewedMarks | undefined
  readonly split: boolean
}

export interface Files {
  readonly files: readonly StreamFile[]
  /** Those that are still changed. It stays the same while their diffs load. */
  readonly listed: readonly Change[]
  /** A file's index in `files`, or -1. */
  readonly placeOf: (path: string | undefined) => number
  readonly looks: ReadonlyMap<string, Look>
  readonly setLooks: (paths: readonly string[], look: (path: string) => Look) => void
  readonly loader: Loader
  /** None for a file that has no contents to compare. */
  readonly requestsFor: (files: readonly StreamFile[]) => Request[]
}

const rankOf = ({ before, after, byGit }: Change): number => (isData(before, after) ? 2 : Number(byGit ?? false))

/** The files that pass the filters, in the tree's order with git's files and ignored data last, each with what is loaded of it. */
export function useFiles({ workspace, changes, matches, strips, viewed, split }: FilesInput): Files {
  const [loader] = useState(() => new Loader())
  useEffect(() => () => loader.want([]), [loader])
  const { loaded } = useStore(loader.store)
  const { fold, ignoreWhitespace } = usePreferences()
  const encodings = useEncodings()
  const [looks, setLooks] = useState<ReadonlyMap<string, Look>>(new Map())

  const entries = useMemo(() => {
    const stripsByPath = new Map<string, Strip[]>()
    for (const strip of strips)
      stripsByPath.set(strip.change.path, [...(stripsByPath.get(strip.change.path) ?? []), strip])
    const present = new Set(changes.map(({ path }) => path))
    const gone = [...stripsByPath].flatMap(([path, [first]]) => (present.has(path) ? [] : first!.change))
    return [...changes, ...gone]
      .filter(({ path, renamedFrom }) => matches(path) || (renamedFrom !== undefined && matches(renamedFrom)))
      .sort((a, b) => rankOf(a) - rankOf(b) || byPath(a, b))
      .map((change) => ({
        change,
        isGone: !present.has(change.path),
        strips: stripsByPath.get(change.path),
      }))
  }, [changes, strips, matches])

  const inputs = useMemo(
    () =>
      entries.map(({ change, isGone, strips }) => {
        const look = looks.get(change.path)
        const isViewed = viewed?.has(change) ?? false
        const isOpen = look?.fold?.whileViewed === isViewed ? look.fold.isOpen : !isViewed && !change.folded
        // How lines are laid out means nothing to a file that has none yet, so a change of layout passes it by.
        return {
          change,
          isGone,
          isOpen,
          strips,
          revealed: look?.revealed,
          loaded: undefined,
          split: false,
          fold: false,
        }
      }),
    [entries, looks, viewed],
  )
  const unloaded = useMemo(() => inputs.map(fileOf), [inputs])
  const places = useMemo(
    () => new Map<string | undefined, number>(entries.map(({ change }, index) => [change.path, index])),
    [entries],
  )
  // A diff's arrival touches only the files that are loaded.
  const files = useMemo(() => {
    const all = [...unloaded]
    for (const [path, diff] of loaded) {
      const index = places.get(path) ?? -1
      const file = all[index]
      if (file && isPending(file)) all[index] = fileOf({ ...inputs[index]!, loaded: diff, split, fold })
    }
    return all
  }, [inputs, unloaded, places, loaded, split, fold])

  return {
    files,
    listed: useMemo(() => entries.filter(({ isGone }) => !isGone).map(({ change }) => change), [entries]),
    placeOf: (path) => places.get(path) ?? -1,
    looks,
    loader,
    setLooks: (paths, look) =>
      setLooks(
        (old) => new Map([...old, ...paths.map((path) => [path, { ...old.get(path), ...look(path) }] as const)]),
      ),
    requestsFor: (some) =>
      some
        .filter(({ change, isGone }) => !isGone && hasContent(change))
        .map(({ change }) => ({
          change,
          as: imageTypeOf(change.path) && !looks.get(change.path)?.asText ? 'bytes' : 'text',
          encoding: pickedEncoding(encodings, `${workspace}/${change.path}`, sidesOf(change).after),
          beforeEncoding: pickedEncoding(encodings, `${workspace}/${change.path}`, sidesOf(change).before),
          ignoreWhitespace: ignoreWhitespace && change.before.kind === 'file' && change.after.kind === 'file',
        })),
  }
}
