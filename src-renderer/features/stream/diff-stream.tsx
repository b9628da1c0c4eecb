import { FileDown, ListChecks, SearchX, Undo2 } from 'lucide-react'
import {
  type KeyboardEvent,
  memo,
  type ReactNode,
  useCallback,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react'
import { create } from 'zustand'
import type { Change } from '../../../src-main/contract/files.ts'
import { pathMatcher } from '../../../src-main/contract/path-matcher.ts'
import type { Span } from '../../../src-main/contract/steps.ts'
import { useRoute } from '../../api/queries.ts'
import { useViewpoint } from '../../state/timeline.ts'
import { Button } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { FaultBoundary } from '../../ui/fault-boundary.tsx'
import { AnchoredMenu, MenuItem } from '../../ui/menu.tsx'
import { DiffView, MIN_SPLIT_WIDTH } from '../diff/diff-view.tsx'
import { FindBar, NO_QUERY, type Query } from '../diff/find-bar.tsx'
import { usePreferences } from '../diff/preferences.ts'
import { useStrings as useDiffStrings } from '../diff/strings.ts'
import { useSavePatch } from '../export/save-patch.tsx'
import { FileHistory } from '../files/file-history.tsx'
import { withOldNames } from '../files/restore-requests.ts'
import { openPlan } from '../plan/flow.ts'
import { useRevealer } from '../workspaces/reveal-button.tsx'
import { AboutFile } from './about-file.tsx'
import { Bar } from './bar.tsx'
import { type Command, Send, useStreamKeys } from './commands.ts'
import { hunkAt, hunksOf, selectionIn } from './cursor.ts'
import { FileHeader } from './file-header.tsx'
import { FileMenu } from './file-menu.tsx'
import { FileTree } from './file-tree.tsx'
import type { Item, StreamFile } from './items.ts'
import { FoldBar, Lines } from './lines.tsx'
import type { Drops, StreamSlots } from './props.ts'
import { Scroller, type ScrollerHandle } from './scroller.tsx'
import { useStrings } from './strings.ts'
import { useFiles } from './use-files.ts'
import { useFind } from './use-find.ts'
import { mayDrop, shownHunk, useReading } from './use-reading.ts'
import { useView } from './use-view.ts'
import './stream.css'

/** Narrower than this, the tree would take room that the code needs. */
const MIN_WIDTH_WITH_TREE = 880
/** The tree's share of the width, as in its style. */
const TREE_SHARE = 0.22

/** What the user chose, for a wide pane and for a narrow one. It outlasts a move to another row. */
const useTreeShown = create(() => ({ wide: true, narrow: false }))

interface DiffStreamProps extends StreamSlots, Drops {
  readonly workspace: string
  readonly span: Span
  readonly changes: readonly Change[]
  /** More changes are on their way. */
  readonly isPartial?: boolean
  /** A filter from outside, which holds as well as the tree's own. */
  readonly pathFilter?: string
  /** The session that the labels call "this" one. */
  readonly session?: string | undefined
  /** Whether ignored data changed, listed or not. */
  readonly hasIgnored: boolean
  readonly footer?: ReactNode
}

/** A span's changes as one scrolling diff, with the tree of its files beside it. */
export function DiffStream(props: DiffStreamProps): ReactNode {
  const { workspace, span, changes, session, hasIgnored, viewed, caption, drop, strips, takesFocus } = props
  const t = useStrings()
  const words = useDiffStrings()
  const { viewer, sessions } = useViewpoint(workspace, session)
  const viewpoint = useMemo(() => ({ viewer, sessions }), [viewer, sessions])
  const root = useRef<HTMLDivElement>(null)
  const scroller = useRef<ScrollerHandle>(null)
  const findField = useRef<HTMLInputElement>(null)
  const filterField = useRef<HTMLInputElement>(null)

  const [width, setWidth] = useState(0)
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry!.contentRect.width))
    observer.observe(root.current!)
    setWidth(root.current!.clientWidth)
    return () => observer.disconnect()
  }, [])
  const room = width >= MIN_WIDTH_WITH_TREE ? 'wide' : 'narrow'
  const hasTree = useTreeShown()[room]
  const showTree = useCallback((isShown: boolean) => useTreeShown.setState({ [room]: isShown }), [room])
  const { layout, wrap } = usePreferences()
  const split = layout ? layout === 'split' : width * (hasTree ? 1 - TREE_SHARE : 1) >= MIN_SPLIT_WIDTH

  const place = useRoute('workspaces/list', {}).data?.workspaces.find(({ id }) => id === workspace)
  const folder = place?.path ?? ''
  const { pathFilter = '' } = props
  const [filter, setFilter] = useState('')
  const matches = useMemo(() => {
    const [outer, inner] = [pathMatcher(pathFilter, folder), pathMatcher(filter, folder)]
    return (path: string) => outer(path) && inner(path)
  }, [pathFilter, filter, folder])
  const model = useFiles({ workspace, changes, matches, strips, viewed, split })
  const { files, listed, looks } = model

  const [ticks, setTicks] = useState<ReadonlySet<string>>(new Set())
  const ticked = useMemo(() => listed.map(({ path }) => path).filter((path) => ticks.has(path)), [listed, ticks])
  const tick = useCallback((paths: readonly string[]) => setTicks((old) => toggled(old, paths)), [])
  const restore = (paths: readonly string[]): void =>
    openPlan({ kind: 'restore', workspace, snapshot: span.from, paths: withOldNames(paths, changes) })

  const [query, setQuery] = useState<Query>()
  const [focused, setFocused] = useState<{ field: 'find' | 'filter' }>()
  useEffect(() => focused && { find: findField, filter: filterField }[focused.field].current?.select(), [focused])
  function onOpen(field: 'find' | 'filter'): void {
    if (field === 'find') setQuery(query ?? NO_QUERY)
    else showTree(true)
    setFocused({ field })
  }
  const { cursor, target, awaited, send } = useReading({
    ...model,
    scroller,
    viewed,
    drop,
    onOpen,
    onTick: (path) => tick([path]),
  })
  useStreamKeys(root, send)
  const find = useFind(files, query, send)
  // A filter starts at its first match, and clearing it keeps the reader's place.
  const onFilter = useCallback(
    (text: string) => {
      setFilter(text)
      if (text) send({ do: 'top' })
    },
    [send],
  )
  const focusDiff = useCallback(() => scroller.current?.focus(), [])
  const hasFiles = files.length > 0
  const hasChanges = changes.length > 0
  useEffect(() => {
    if (takesFocus && hasChanges) scroller.current?.focus()
  }, [takesFocus, hasChanges])

  const { onView, current, cursorFile } = useView({
    ...model,
    cursorPath: cursor?.path,
    awaited,
    needsAll: Boolean(query?.text),
  })
  const hunk = cursor && cursorFile ? hunkAt(cursorFile, cursor) : -1
  const selection = cursor && cursorFile && selectionIn(cursorFile, cursor)

  function onKeyDown(event: KeyboardEvent): void {
    const { key, shiftKey: extend } = event
    if (event.target !== event.currentTarget || hunk < 0 || !mayDrop(cursorFile!)) return
    const commands: Record<string, Command | undefined> = {
      ArrowDown: { do: 'line', by: 1, extend },
      ArrowUp: { do: 'line', by: -1, extend },
      ' ': selection && { do: 'keep-line' },
      Escape: selection && { do: 'unselect' },
    }
    if (!commands[key]) return
    event.preventDefault()
    event.stopPropagation()
    send(commands[key])
  }

  const [menu, setMenu] = useState<{ path: string; anchor: HTMLElement }>()
  const menuChange = menu && listed.find(({ path }) => path === menu.path)
  const [opened, setOpened] = useState<{ view: 'history' | 'whole'; change: Change }>()
  const [wasOpened, setWasOpened] = useState(false)
  useEffect(() => {
    if (wasOpened && !opened) scroller.current?.focus()
  }, [wasOpened, opened])
  const patch = useSavePatch(workspace, span, hasIgnored)
  const revealer = useRevealer(place)

  function draw(file: StreamFile, item: Item): ReactNode {
    if (item.kind === 'fold') return <FoldBar item={item} />
    if (item.kind === 'strip') return item.strip.content
    if (item.kind !== 'lines')
      return (
        <FaultBoundary>
          <AboutFile workspace={workspace} {...span} file={file} />
        </FaultBoundary>
      )
    const isCurrent = file === cursorFile && item.hunk === hunk
    const canDrop = item.hunk !== undefined && mayDrop(file)
    return (
      <>
        {item.startsHunk && caption && <Caption caption={caption} file={file} hunk={item.hunk!} />}
        <Lines
          file={file}
          item={item}
          isCurrent={isCurrent}
          selection={isCurrent ? selection : undefined}
          dropLabel={canDrop ? drop.label : undefined}
          linesLabel={canDrop ? drop.linesLabel : undefined}
          matches={find.byPath.get(item.path)}
          match={find.current?.path === item.path ? find.current.match : undefined}
        />
      </>
    )
  }

  const isAllTicked = ticked.length === listed.length
  const counted = listed.length < changes.length ? t.shownOf(listed.length, changes.length) : t.count(changes.length)
  const isInHistory = opened?.view === 'history'
  return (
    <Send value={send}>
      <div className="relative flex min-h-0 flex-1 flex-col">
        {isInHistory && (
          <FileHistory workspace={workspace} path={opened.change.path} onClose={() => setOpened(undefined)} />
        )}
        {/* It stays in the page behind a file's history, so that the reader comes back to the same place. */}
        <div
          ref={root}
          inert={isInHistory}
          className={`absolute inset-0 flex flex-col ${isInHistory ? 'invisible' : ''}`}
        >
          {(hasChanges || props.barStart || props.barEnd) && (
            <Bar
              hasChanges={hasChanges || hasFiles}
              hasTree={hasTree}
              onTree={showTree}
              split={split}
              status={
                ticked.length > 0 ? t.tickedOf(ticked.length, listed.length) : props.isPartial ? t.listing : counted
              }
              position={hunk < 0 ? undefined : words.position(hunk + 1, hunksOf(cursorFile!).length)}
              start={props.barStart}
              end={
                <>
                  {ticked.length > 0 && (
                    <Button icon={Undo2} onClick={() => restore(ticked)}>
                      {t.restoreTicked}
                    </Button>
                  )}
                  {props.barEnd}
                </>
              }
              menu={
                <>
                  <MenuItem icon={ListChecks} disabled={!hasFiles} onClick={() => tick(listed.map(({ path }) => path))}>
                    {isAllTicked ? t.untickAll : t.tickAll}
                  </MenuItem>
                  <MenuItem icon={FileDown} disabled={patch.isSaving} onClick={patch.save}>
                    {patch.label}
                  </MenuItem>
                </>
              }
            />
          )}
          {query && (
            <FindBar
              {...find}
              query={query}
              onQuery={setQuery}
              inputRef={findField}
              onClose={() => {
                setQuery(undefined)
                focusDiff()
              }}
            />
          )}
          <div className="-mt-px flex min-h-0 flex-1">
            {hasTree && hasChanges && (
              <FileTree
                changes={listed}
                current={current}
                viewed={viewed}
                ticks={ticks}
                onTick={tick}
                filter={filter}
                onFilter={onFilter}
                filterRef={filterField}
                onLeave={focusDiff}
              />
            )}
            {hasFiles ? (
              <Scroller
                ref={scroller}
                files={files}
                target={target}
                wrap={wrap}
                hasCaptions={caption !== undefined}
                onView={onView}
                onKeyDown={onKeyDown}
                header={({ change, isOpen, isGone }) => (
                  <FileHeader
                    {...{ change, viewpoint, current, isOpen, isGone }}
                    isTicked={ticks.has(change.path)}
                    isViewed={viewed?.has(change)}
                    onMenu={setMenu}
                  />
                )}
              >
                {draw}
              </Scroller>
            ) : hasChanges ? (
              <EmptyState icon={SearchX} title={t.noneMatch} />
            ) : (
              props.empty
            )}
          </div>
          {props.footer}
        </div>
      </div>
      {menuChange && (
        <AnchoredMenu anchor={menu.anchor} onClose={() => setMenu(undefined)}>
          <FileMenu
            workspace={workspace}
            snapshot={span.to}
            change={menuChange}
            isTicked={ticks.has(menu.path)}
            asText={looks.get(menu.path)?.asText ?? false}
            revealer={revealer}
            onRestore={restore}
            onOpen={(view) => {
              setOpened({ view, change: menuChange })
              setWasOpened(true)
            }}
          />
        </AnchoredMenu>
      )}
      {opened?.view === 'whole' && (
        <Dialog title={words.diffOf(opened.change.path)} size="large" onClose={() => setOpened(undefined)}>
          <DiffView workspace={workspace} change={opened.change} origin={span} hasHeader={false} />
        </Dialog>
      )}
      {patch.dialogs}
      {revealer?.dialog}
    </Send>
  )
}

interface CaptionProps extends Required<Pick<StreamSlots, 'caption'>> {
  readonly file: StreamFile
  readonly hunk: number
}

const Caption = memo(function Caption({ caption, file, hunk }: CaptionProps): ReactNode {
  return (
    <div className="truncate bg-surface px-3 text-xs/6 text-muted empty:hidden">{caption(shownHunk(file, hunk))}</div>
  )
})

/** Ticks all of `paths`, or unticks them if all are ticked. */
function toggled(ticks: ReadonlySet<string>, paths: readonly string[]): Set<string> {
  const next = new Set(ticks)
  const isAllTicked = paths.every((path) => ticks.has(path))
  for (const path of paths) next[isAllTicked ? 'delete' : 'add'](path)
  return next
}
