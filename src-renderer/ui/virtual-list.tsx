import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual'
import {
  useCallback,
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useRef,
  type KeyboardEvent,
  type ReactNode,
} from 'react'
import { ContextMenu } from './menu.tsx'

const ROW_ROLES = { listbox: 'option', grid: 'row', list: 'listitem' } as const

interface VirtualListProps<Item> {
  readonly label: string
  /** A `grid` may hold controls, in `gridcell`s. A `list` is only read. */
  readonly role?: keyof typeof ROW_ROLES
  readonly items: readonly Item[]
  readonly rowHeight: number
  /** For the rows that are not of the usual height. */
  readonly heightOf?: (item: Item) => number
  readonly keyOf: (item: Item) => string
  /** A heading stands above each item that `starts` a group, and that of the topmost row stays in view. */
  readonly groups?: {
    readonly height: number
    readonly starts: (item: Item) => boolean
    readonly heading: (item: Item, isPinned: boolean) => ReactNode
  }
  readonly selected?: string | undefined
  /** `extend` is set when Shift was held, or Ctrl or ⌘ with a click. */
  readonly onSelect?: (item: Item, extend: boolean) => void
  /** Keys that act on the selected item. */
  readonly keys?: Readonly<Record<string, (item: Item) => void>>
  /** The items of the selected item's context menu. */
  readonly menu?: (item: Item) => ReactNode
  readonly className?: string
  readonly rowClassName?: string
  readonly children: (item: Item, index: number) => ReactNode
}

/** One tab stop, whatever its length; the arrow keys move the selection. */
export function VirtualList<Item>({
  label,
  role = 'listbox',
  items,
  rowHeight,
  heightOf,
  keyOf,
  groups,
  selected,
  onSelect,
  keys,
  menu,
  className = '',
  rowClassName = '',
  children,
}: VirtualListProps<Item>): ReactNode {
  const id = useId()
  const scroller = useRef<HTMLDivElement>(null)
  const active = useMemo(() => items.findIndex((item) => keyOf(item) === selected), [items, keyOf, selected])
  // The heights are read again only when this function changes.
  const keyAt = useCallback((index: number) => keyOf(items[index]!), [items, keyOf])
  const headingAt = (index: number): number => (groups?.starts(items[index]!) ? groups.height : 0)
  // oxlint-disable-next-line react/incompatible-library -- The window is not built with React Compiler.
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => headingAt(index) + (heightOf?.(items[index]!) ?? rowHeight),
    scrollPaddingStart: groups?.height,
    ...(heightOf && { getItemKey: keyAt }),
    overscan: 6,
    // The selected row stays in the page when scrolled away, because `aria-activedescendant` names it.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), Math.max(active, 0)])].toSorted((a, b) => a - b),
  })

  // Rows that arrive move the selection's index too, and must not pull the list from under the reader.
  const reveal = useEffectEvent((): void => {
    const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {}
    if (active < 0 || (startIndex < active && active < endIndex)) return
    // A selection that was moved from elsewhere comes with what follows it.
    const isNear = startIndex <= active && active <= endIndex
    virtualizer.scrollToIndex(active, {
      align: isNear || scroller.current === document.activeElement ? 'auto' : 'center',
    })
  })
  useEffect(() => reveal(), [selected])

  function onKeyDown(event: KeyboardEvent): void {
    if (!onSelect || event.ctrlKey || event.metaKey || event.altKey) return
    const page = Math.max(Math.floor(event.currentTarget.clientHeight / rowHeight) - 1, 1)
    const moves: Record<string, number> = {
      ArrowDown: active + 1,
      ArrowUp: active - 1,
      PageDown: active + page,
      PageUp: active - page,
      Home: 0,
      End: items.length - 1,
    }
    const move = moves[event.key]
    const act =
      move === undefined
        ? (keys?.[event.key] ?? keys?.[event.key.toLowerCase()])
        : (item: Item) => onSelect(item, event.shiftKey)
    const item = items[move === undefined ? active : Math.min(Math.max(move, 0), items.length - 1)]
    if (!act || item === undefined) return
    event.preventDefault()
    act(item)
  }

  const topmost = items[virtualizer.range?.startIndex ?? 0]
  const list = (
    <div
      ref={scroller}
      role={role}
      tabIndex={0}
      aria-label={label}
      aria-rowcount={role === 'grid' ? items.length : undefined}
      aria-activedescendant={active >= 0 ? `${id}${active}` : undefined}
      onKeyDown={onKeyDown}
      className={`group/list isolate min-h-0 overflow-y-auto ${active >= 0 ? 'outline-none' : '-outline-offset-2'} ${className}`}
    >
      <div role="presentation" className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {groups && topmost !== undefined && (
          <div aria-hidden className="sticky top-0 z-1" style={{ height: groups.height }}>
            {groups.heading(topmost, true)}
          </div>
        )}
        {groups &&
          virtualizer.getVirtualItems().map(
            ({ index, start }) =>
              index > 0 &&
              headingAt(index) > 0 && (
                <div
                  key={index}
                  aria-hidden
                  className="absolute inset-x-0"
                  style={{ height: groups.height, top: start }}
                >
                  {groups.heading(items[index]!, false)}
                </div>
              ),
          )}
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const item = items[index]!
          return (
            <div
              key={keyOf(item)}
              id={`${id}${index}`}
              role={ROW_ROLES[role]}
              aria-selected={onSelect && index === active}
              {...(role === 'grid'
                ? { 'aria-rowindex': index + 1 }
                : { 'aria-posinset': index + 1, 'aria-setsize': items.length })}
              onClick={({ shiftKey, ctrlKey, metaKey }) => onSelect?.(item, shiftKey || ctrlKey || metaKey)}
              onContextMenu={menu && (() => onSelect?.(item, false))}
              style={{ height: size - headingAt(index), top: start + headingAt(index) }}
              className={`absolute inset-x-0 flex items-center -outline-offset-2 outline-accent ${onSelect ? 'cursor-default select-none hover:bg-hover aria-selected:bg-selected group-focus-visible/list:aria-selected:outline-2' : ''} ${rowClassName}`}
            >
              {children(item, index)}
            </div>
          )
        })}
      </div>
    </div>
  )
  return menu ? <ContextMenu area={list}>{active >= 0 && menu(items[active]!)}</ContextMenu> : list
}
