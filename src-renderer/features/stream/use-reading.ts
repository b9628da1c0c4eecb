import { type RefObject, useCallback, useEffectEvent, useLayoutEffect, useState } from 'react'
import { CONTEXT_ROWS } from '../diff/editor/panes.ts'
import type { Command } from './commands.ts'
import { type Cursor, hunkAt, hunksOf, linesOf, rowsOf, select, selectionIn, stopFrom } from './cursor.ts'
import type { Item, StreamFile } from './items.ts'
import type { DropAction, ShownHunk, ViewedMarks } from './props.ts'
import type { ScrollerHandle, Target } from './scroller.tsx'
import type { Files } from './use-files.ts'

export function shownHunk({ loaded }: StreamFile, hunk: number): ShownHunk {
  const { change, text, encoding, ignoreWhitespace } = loaded!
  return { change, diff: text!.diff, hunk: text!.diff.hunks[hunk]!, encoding, ignoreWhitespace }
}

export const mayDrop = ({ loaded }: StreamFile): boolean =>
  loaded?.text !== undefined &&
  [loaded.change.before, loaded.change.after].every(({ kind }) => kind === 'file' || kind === 'absent')

/** The line of the earlier file at which an item starts. */
function lineOf(file: StreamFile, item: Item): number {
  if (item.kind === 'fold') return item.hidden.start
  if (item.kind === 'strip') return item.strip.hunk.before.lines.start
  if (item.kind !== 'lines') return 0
  if (item.hunk !== undefined) return hunksOf(file)[item.hunk]!.start
  return file.loaded!.text!.pane.rows[item.lines[0]![0]!]!.before! - 1
}

interface ReadingInput extends Files {
  readonly scroller: RefObject<ScrollerHandle | null>
  readonly viewed: ViewedMarks | undefined
  readonly drop: DropAction
  readonly onTick: (path: string) => void
  readonly onOpen: (field: 'find' | 'filter') => void
}

interface Reading {
  readonly cursor: Cursor | undefined
  readonly target: Target | undefined
  /** The file that a command is waiting for. */
  readonly awaited: string | undefined
  readonly send: (command: Command) => void
}

/** Carries out commands in order, so that keys typed while a file loads act on what they would have without the wait. */
export function useReading(input: ReadingInput): Reading {
  const { files, placeOf, looks, setLooks, loader, scroller, viewed, drop, onTick, onOpen } = input
  const [cursor, setCursor] = useState<Cursor>()
  const [target, setTarget] = useState<Target>()
  const [awaited, setAwaited] = useState<string>()
  const [queue, setQueue] = useState<readonly Command[]>([])

  function setOpen(some: readonly StreamFile[], isOpen: boolean): void {
    const marks = new Map(some.map(({ change }) => [change.path, viewed?.has(change) ?? false]))
    setLooks([...marks.keys()], (path) => ({ fold: { isOpen, whileViewed: marks.get(path)! } }))
  }

  function goTo(next: Cursor): void {
    const file = files[placeOf(next.path)]!
    setCursor(next)
    setTarget({
      path: next.path,
      row: next.selection?.head ?? file.loaded?.text?.pane.hunks[hunkAt(file, next)]?.start,
    })
  }

  /** Gives the path of a file that must be loaded first. */
  function run(command: Command): string | void {
    if (command.do === 'find' || command.do === 'filter') return onOpen(command.do)
    if (command.do === 'fold-all') return setOpen(files, command.isOpen)
    if (command.do === 'top') return files[0] && goTo({ path: files[0].change.path })
    // Once the reader has scrolled away from the cursor, commands start from what is in view.
    const inView = scroller.current?.inView() ?? []
    const isNear = inView.some((item) => item.path === cursor?.path)
    const index = placeOf(('path' in command && command.path) || (isNear ? cursor?.path : inView[0]?.path))
    const file = files[index]
    if (!file) return
    const { change, loaded } = file
    const { path } = change
    const here = cursor?.path === path ? cursor : { path }
    const hunk = hunkAt(file, here)
    const selection = selectionIn(file, here)
    const pane = loaded?.text?.pane
    const isHunkInView = inView.some((item) => item.path === path && item.kind === 'lines' && item.hunk === hunk)
    const unfold = (start: number, end: number): void =>
      setLooks([path], () => ({ revealed: [...(file.revealed ?? []), { start, end }] }))

    switch (command.do) {
      case 'hunk': {
        const top = inView.find((item) => item.path === path)!
        const line = isHunkInView ? hunksOf(file)[hunk]!.start : hunk < 0 ? here.hunk?.start : undefined
        const stop = stopFrom(files, index, line ?? lineOf(file, top) - 0.5, command.by)
        if (stop.cursor) goTo(stop.cursor)
        scroller.current?.focus()
        return stop.waitFor?.change.path
      }
      case 'file':
        goTo({ path: (files[index + command.by] ?? file).change.path })
        return scroller.current?.focus()
      case 'show':
        if (change.folded && !viewed?.has(change)) setOpen([file], true)
        return goTo({ path })
      case 'point':
        return setCursor(here)
      case 'fold':
      case 'view':
        if (file.isGone || (command.do === 'view' && !viewed)) return
        if (command.do === 'fold') setOpen([file], !file.isOpen)
        else {
          setLooks([path], () => ({ fold: undefined }))
          viewed?.set(change, !viewed.has(change))
        }
        setCursor({ path })
        // Folding from under a header that is stuck to the top would leave the reader somewhere in a later file.
        if (!inView.includes(file.items[0]!)) setTarget({ path })
        return
      case 'pick': {
        const lines = hunksOf(file)[command.hunk]
        const old = hunk === command.hunk ? selection : undefined
        const { row, how = 'only' } = command
        if (!pane || !lines || (how === 'extend' && selection && !old)) return
        return setCursor({ path, hunk: lines, selection: row === undefined ? old : select(old, pane, row, how) })
      }
      case 'line': {
        const rows = pane?.hunks[hunk]
        if (!pane || !rows) return
        const next = selection ? selection.head + command.by : command.by > 0 ? rows.start : rows.end - 1
        const head = Math.min(Math.max(next, rows.start), rows.end - 1)
        const anchor = command.extend && selection ? selection.anchor : head
        return goTo({ ...here, selection: { pane, anchor, head, kept: selection?.kept ?? [] } })
      }
      case 'keep-line': {
        if (!selection) return
        const { head, kept } = selection
        const next = kept.includes(head) ? kept.filter((row) => row !== head) : rowsOf(selection)
        return setCursor({ ...here, selection: { ...selection, anchor: head, kept: next } })
      }
      case 'unselect':
        return setCursor(cursor && { ...cursor, selection: undefined })
      case 'drop': {
        const chosen = command.hunk ?? hunk
        const lines = hunksOf(file)[chosen]
        if (!lines || !file.isOpen || !mayDrop(file)) return
        // A key drops nothing that the reader cannot see, nor a whole hunk in place of lines that a refresh unselected.
        if (command.hunk === undefined && (!isHunkInView || here.selection !== selection))
          return goTo({ ...here, selection })
        setCursor({ path, hunk: lines, selection: chosen === hunk ? selection : undefined })
        scroller.current?.focus()
        return drop.run(shownHunk(file, chosen), chosen === hunk && selection ? linesOf(selection) : undefined)
      }
      case 'unfold':
        // The pressed button is gone, and would take the keyboard's place with it.
        scroller.current?.focus()
        return unfold(command.lines.start, command.lines.end)
      case 'match': {
        const line = pane?.rows[command.row]?.before
        if (line !== undefined) unfold(line - 1 - CONTEXT_ROWS, line + CONTEXT_ROWS)
        setOpen([file], true)
        setCursor({ path })
        return setTarget({ path, row: command.row })
      }
      case 'tick':
        return onTick(path)
      case 'as-text':
        return setLooks([path], () => ({ asText: !looks.get(path)?.asText }))
      case 'retry':
        return loader.retry(path)
    }
  }

  const runNext = useEffectEvent((command: Command): void => {
    const path = run(command) ?? undefined
    setAwaited(path)
    if (path === undefined) setQueue((rest) => rest.slice(1))
  })
  // oxlint-disable-next-line react/set-state-in-effect -- Each command must see what the one before it drew.
  useLayoutEffect(() => queue[0] && runNext(queue[0]), [queue, files])

  return { cursor, target, awaited, send: useCallback((command) => setQueue((rest) => [...rest, command]), []) }
}
