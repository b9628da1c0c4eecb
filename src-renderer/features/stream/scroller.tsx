import { defaultRangeExtractor, useVirtualizer, type VirtualItem } from '@tanstack/react-virtual'
import {
  type KeyboardEvent,
  type ReactNode,
  type Ref,
  type UIEvent,
  useCallback,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
} from 'react'
import { useStrings as useUiStrings } from '../../ui/strings.ts'
import { useStrings as useDiffStrings } from '../diff/strings.ts'
import { estimateOf, HEADER_HEIGHT, type Item, MAX_LINE_CHARS, type StreamFile } from './items.ts'
import { useStrings } from './strings.ts'

/** Pixels of context left around a line that is jumped to. */
const JUMP_MARGIN = 80
/** Nobody reads what passes at more than a whole view in this time. */
const GLANCE_MS = 400
/** Or in this many frames, so that a busy machine does not take a fling for reading and make itself busier. */
const GLANCE_FRAMES = 12
/** The view has stopped when it has not moved for this long. */
const REST_MS = 100

/** A new object scrolls again. Without a row, the file's header goes to the top. */
export interface Target {
  readonly path: string
  readonly row?: number | undefined
}

export interface ScrollerHandle {
  readonly inView: () => Item[]
  readonly focus: () => void
}

interface ScrollerProps {
  readonly ref: Ref<ScrollerHandle>
  readonly files: readonly StreamFile[]
  readonly target: Target | undefined
  /** Without it, long lines move sideways together. */
  readonly wrap: boolean
  readonly hasCaptions: boolean
  /** The first and last file in view, by index. Files that only rush past are never named. */
  readonly onView: (first: number, last: number) => void
  readonly onKeyDown: (event: KeyboardEvent) => void
  readonly header: (file: StreamFile) => ReactNode
  readonly children: (file: StreamFile, item: Item) => ReactNode
}

/** Draws only what is near the view, and keeps that in place while files load, fold, come and go. */
export function Scroller(props: ScrollerProps): ReactNode {
  const { ref, files, target, wrap, hasCaptions, onView, onKeyDown, header, children } = props
  const t = useStrings()
  const { diffOf } = useDiffStrings()
  const { loading } = useUiStrings()
  const element = useRef<HTMLDivElement>(null)
  const across = useRef<HTMLDivElement>(null)
  const { items, owners, firsts } = useMemo(() => {
    let count = 0
    const firsts = files.map((file) => (count += file.items.length) - file.items.length)
    const list = { items: Array<Item>(count), owners: new Uint32Array(count), firsts }
    for (let index = 0, at = 0; index < files.length; index++) {
      for (const item of files[index]!.items) {
        list.items[at] = item
        list.owners[at++] = index
      }
    }
    return list
  }, [files])
  const aimed = useMemo(() => {
    const index = target ? files.findIndex(({ change }) => change.path === target.path) : -1
    const row = target?.row ?? -1
    const holds = (item: Item): boolean => item.kind === 'lines' && item.lines.some((line) => line.includes(row))
    return index < 0 ? 0 : firsts[index]! + Math.max(files[index]!.items.findIndex(holds), 0)
  }, [files, firsts, target])

  // oxlint-disable-next-line react/incompatible-library -- The window is not built with React Compiler.
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => element.current,
    estimateSize: (index) => estimateOf(items[index]!, hasCaptions),
    getItemKey: useCallback((index: number) => items[index]!.key, [items]),
    overscan: 4,
    // The target is in the page before the jump, so that its line can be measured.
    rangeExtractor: useCallback(
      (range: Parameters<typeof defaultRangeExtractor>[0]) =>
        [...new Set([...defaultRangeExtractor(range), aimed])].sort((a, b) => a - b),
      [aimed],
    ),
  })
  // The library allows only for items that change size. Items also come and go, so both are allowed for below.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = () => false

  function placesInView(): VirtualItem[] {
    const { scrollTop, clientHeight } = element.current!
    const places: VirtualItem[] = []
    let place = virtualizer.getVirtualItemForOffset(scrollTop + 1)
    for (; place && place.start < scrollTop + clientHeight; place = virtualizer.measurementsCache[place.index + 1]) {
      places.push({ ...place })
    }
    return places
  }
  useImperativeHandle(ref, () => ({
    inView: () => placesInView().map(({ index }) => items[index]!),
    focus: () => element.current?.focus(),
  }))

  const held = useRef({ top: 0, places: [] as VirtualItem[], pinned: undefined as string | undefined })
  const laidOut = useRef<{ readonly sizes: VirtualItem[]; readonly frame: unknown }>(undefined)
  /** Whether no item has moved and the frame has its size. It reads nothing from the page, which would force a layout. */
  function isAsHeld(): boolean {
    virtualizer.getTotalSize()
    return laidOut.current?.sizes === virtualizer.measurementsCache && laidOut.current.frame === virtualizer.scrollRect
  }
  const pace = useRef({ moves: [] as { time: number; by: number }[], top: 0, isRushing: false, timer: 0 })
  useEffect(() => () => clearTimeout(pace.current.timer), [])
  function hold(): void {
    const { pinned } = held.current
    const places = placesInView()
    if (places.length > 0 && !pace.current.isRushing) onView(owners[places[0]!.index]!, owners[places.at(-1)!.index]!)
    // What was jumped to stays put, and a file at the upper edge that is still loading grows out of view.
    const top = element.current!.scrollTop
    const rankOf = ({ key, index, start }: VirtualItem): number =>
      key === pinned ? 0 : start < top && items[index]!.kind === 'pending' ? 2 : 1
    places.sort((a, b) => rankOf(a) - rankOf(b))
    held.current = { top, places, pinned }
    laidOut.current = { sizes: virtualizer.measurementsCache, frame: virtualizer.scrollRect }
  }
  // Where items have moved, the render that follows allows for that first.
  const holdIfStill = useRef(() => {})
  useLayoutEffect(() => {
    holdIfStill.current = () => {
      if (isAsHeld()) hold()
    }
  })
  function stop(): void {
    clearTimeout(pace.current.timer)
    pace.current = { moves: [], top: element.current!.scrollTop, isRushing: false, timer: 0 }
  }
  function onScroll({ timeStamp: time }: UIEvent): void {
    const { scrollTop: top, clientHeight } = element.current!
    const moves = [
      ...pace.current.moves.filter((move, at, all) => move.time > time - GLANCE_MS || all.length - at < GLANCE_FRAMES),
      { time, by: top - pace.current.top },
    ]
    clearTimeout(pace.current.timer)
    const timer = window.setTimeout(() => {
      // It has moved on, and the event for that is yet to come.
      if (element.current!.scrollTop !== top) return
      stop()
      holdIfStill.current()
    }, REST_MS)
    pace.current = { moves, top, timer, isRushing: Math.abs(moves.reduce((sum, { by }) => sum + by, 0)) > clientHeight }
    holdIfStill.current()
  }
  useLayoutEffect(() => {
    if (isAsHeld()) return
    const scroller = element.current!
    const { top, places, pinned } = held.current
    for (const { key, index, start } of top > 0 || pinned ? places : []) {
      const now = items[index]?.key === key ? index : items.findIndex((item) => item.key === key)
      if (now < 0) continue
      const shift = virtualizer.measurementsCache[now]!.start - start
      // The browser has already moved a view that reached past the new end.
      const isAtEnd = scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 1
      if (shift !== 0) scroller.scrollTop = (isAtEnd ? Math.max(top, scroller.scrollTop) : scroller.scrollTop) + shift
      break
    }
    hold()
  })

  const jump = useEffectEvent((row: number | undefined): void => {
    const scroller = element.current!
    const line = scroller.querySelector(`[data-index="${aimed}"] [data-row="${row}"]`)
    if (line) {
      const match = line.querySelector('.diff-match-current')
      const [frame, { top, left }] = [scroller.getBoundingClientRect(), (match ?? line).getBoundingClientRect()]
      const [highest, lowest] = [frame.top + JUMP_MARGIN, frame.top + (frame.height * 2) / 3]
      scroller.scrollTop += top < highest ? top - highest : Math.max(top - lowest, 0)
      if (match) across.current?.scrollBy(left - line.getBoundingClientRect().left - 2 * JUMP_MARGIN, 0)
    } else scroller.scrollTop = virtualizer.measurementsCache[aimed]?.start ?? 0
    held.current.pinned = items[aimed]?.key
    stop()
    hold()
  })
  useLayoutEffect(() => target && jump(target.row), [target])

  const sections = new Map<number, VirtualItem[]>()
  for (const place of virtualizer.getVirtualItems()) {
    sections.set(owners[place.index]!, [...(sections.get(owners[place.index]!) ?? []), place])
  }
  const startOf = (file: number): number =>
    virtualizer.measurementsCache[firsts[file] ?? items.length]?.start ?? virtualizer.getTotalSize()
  const widest = wrap ? 0 : Math.max(0, ...[...sections.keys()].map((file) => widthOf(files[file]!)))
  const unpin = (): void => void (held.current.pinned = undefined)

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div
        ref={element}
        role="group"
        aria-label={t.stream}
        tabIndex={0}
        data-wrap={wrap}
        onKeyDown={onKeyDown}
        // Ahead of the library's own listener, so that one render serves both.
        onScrollCapture={onScroll}
        onPointerDown={unpin}
        onWheel={({ deltaX }) => {
          unpin()
          across.current?.scrollBy(deltaX, 0)
        }}
        className="diff-stream @container isolate min-h-0 flex-1 overflow-x-hidden overflow-y-auto bg-canvas will-change-scroll contain-strict outline-none [overflow-anchor:none]"
      >
        <div className="relative" style={{ height: virtualizer.getTotalSize() }}>
          {[...sections].map(([index, places]) => {
            const file = files[index]!
            const top = startOf(index)
            return (
              <section
                key={file.change.path}
                aria-label={diffOf(file.change.path)}
                style={{ top, height: startOf(index + 1) - top }}
                className="absolute inset-x-0 contain-layout contain-size"
              >
                <div style={{ height: HEADER_HEIGHT }} className="sticky top-0 z-10">
                  {header(file)}
                </div>
                {file.items[0]!.kind === 'pending' && (
                  // Many wait at once, and a spinner in each would have them all drawn again in every frame.
                  <div role="status" className="px-3 py-2 text-xs text-muted">
                    {loading}
                  </div>
                )}
                {places.map(
                  ({ index: at, key, start }) =>
                    at !== firsts[index] && (
                      <div
                        key={key}
                        ref={virtualizer.measureElement}
                        data-index={at}
                        style={{ top: start - top }}
                        className="absolute inset-x-0"
                      >
                        {children(file, items[at]!)}
                      </div>
                    ),
                )}
              </section>
            )
          })}
        </div>
      </div>
      {!wrap && (
        <div
          ref={across}
          role="group"
          tabIndex={0}
          aria-label={t.sideways}
          onScroll={({ currentTarget }) =>
            element.current!.style.setProperty('--across', `${currentTarget.scrollLeft}px`)
          }
          className="shrink-0 overflow-x-scroll font-mono text-xs -outline-offset-2"
        >
          <div className="h-px" style={{ width: `calc(${widest}ch + 70%)` }} />
        </div>
      )}
    </div>
  )
}

const widths = new WeakMap<StreamFile, number>()

/** In columns, with room for tabs and wide characters. */
function widthOf(file: StreamFile): number {
  const columns = (text: string): number => text.replace(/\t/g, '    ').replace(/[^ -~]/g, '  ').length
  const rows = file.loaded?.text?.pane.rows ?? []
  const width =
    widths.get(file) ?? rows.reduce((most, { text }) => Math.max(most, columns(text.slice(0, MAX_LINE_CHARS))), 0)
  widths.set(file, width)
  return width
}
