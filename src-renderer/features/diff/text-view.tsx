import { ArrowDown, ArrowUp, Columns2, FoldVertical, Rows2, Search, Undo2, WrapText } from 'lucide-react'
import {
  type ReactNode,
  type RefObject,
  use,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react'
import type { Encoding, Hunk, TextDiff } from '../../../src-main/contract/diff.ts'
import { useFormat } from '../../i18n/format.ts'
import { IconButton } from '../../ui/button.tsx'
import { AnnotationsContext } from './editor/annotations.ts'
import { Editors } from './editor/editors.ts'
import { plainPane, type Side, splitPanes, unifiedPane } from './editor/panes.ts'
import { EditorFind } from './find-bar.tsx'
import type { Notice } from './notices.ts'
import { type Layout, prefer, usePreferences } from './preferences.ts'
import { useStrings } from './strings.ts'
import { Divider, Notices, Spacer, Tools } from './toolbar.tsx'

/** A button on each hunk. */
export interface HunkAction {
  readonly label: string
  readonly run: (hunk: Hunk, encoding: Encoding) => void
}

interface TextViewProps {
  readonly path: string
  readonly diff: TextDiff
  readonly encoding: Encoding
  /** Shows the later side alone, with nothing marked. */
  readonly plain: boolean
  readonly layout: Layout
  readonly notices: readonly Notice[]
  readonly hunkAction: HunkAction | undefined
}

function LineCounts({ hunks }: { readonly hunks: readonly Hunk[] }): ReactNode {
  const t = useStrings()
  const { number } = useFormat()
  const count = (side: Side): number =>
    hunks.reduce((sum, hunk) => sum + hunk[side].lines.end - hunk[side].lines.start, 0)
  const [added, removed] = [count('after'), count('before')]
  return (
    <span
      role="img"
      aria-label={t.lineCounts(added, removed)}
      className="flex gap-1.5 px-1.5 text-xs tabular-nums @max-lg:sr-only"
    >
      {added > 0 && <span className="text-added">+{number(added)}</span>}
      {removed > 0 && <span className="text-removed">−{number(removed)}</span>}
    </span>
  )
}

export function TextView({ path, diff, encoding, plain, layout, notices, hunkAction }: TextViewProps): ReactNode {
  const t = useStrings()
  const { wrap, fold } = usePreferences()
  const twoSided = !plain && diff.before.text !== '' && diff.after.text !== ''
  const split = twoSided && layout === 'split'
  const panes = useMemo(
    () => (plain ? [plainPane(diff.after.text)] : split ? splitPanes(diff) : [unifiedPane(diff)]),
    [diff, plain, split],
  )
  const { notes, focus } = use(AnnotationsContext) ?? {}
  const host = useRef<HTMLDivElement>(null)
  const findInput = useRef<HTMLInputElement>(null)
  const [shown, setShown] = useState<{ editors: Editors; panes: typeof panes }>()
  const editors = shown?.editors
  const [current, setCurrent] = useState<number | null>(null)
  const [finding, setFinding] = useState(false)

  const chosen = diff.hunks.length === 1 ? diff.hunks[0] : diff.hunks[current ?? -1]
  const actionLabel = hunkAction?.label
  const onPress = useEffectEvent((hunk: number) => hunkAction?.run(diff.hunks[hunk]!, encoding))
  const keepPlace = useEffectEvent((next: Editors) => current !== null && next.showHunk(current))
  useLayoutEffect(() => {
    const hunkButton =
      actionLabel === undefined ? undefined : { label: actionLabel, onPress: (at: number) => onPress(at) }
    const next = new Editors(host.current!, { ...usePreferences.getState(), path, panes, t, hunkButton, notes })
    keepPlace(next)
    setShown({ editors: next, panes })
    return () => next.destroy()
  }, [path, panes, t, actionLabel, notes])
  useEffect(() => focus && editors?.showLine(focus), [editors, focus])
  useEffect(
    () =>
      usePreferences.subscribe((next, previous) => {
        if (next.wrap !== previous.wrap) editors?.setWrap(next.wrap)
        if (next.fold !== previous.fold) editors?.setFold(next.fold)
      }),
    [editors],
  )

  function run(command: DiffCommand): void {
    if (command === 'find') {
      setFinding(true)
      findInput.current?.focus()
      findInput.current?.select()
    } else if (editors && !plain) {
      const hunk = editors.hunkFrom(current, command === 'next' ? 1 : -1)
      editors.showHunk(hunk)
      setCurrent(hunk)
    }
  }
  useDiffKeys(host, run)

  function closeFind(): void {
    setFinding(false)
    editors?.focus()
  }

  return (
    <>
      <Tools>
        {!plain && (
          <>
            <IconButton icon={ArrowUp} label={t.previousChange} onClick={() => run('previous')} />
            <IconButton icon={ArrowDown} label={t.nextChange} onClick={() => run('next')} />
            <span role="status" className="px-1.5 text-xs text-muted tabular-nums @max-xl:sr-only">
              {current === null ? t.changes(diff.hunks.length) : t.position(current + 1, diff.hunks.length)}
            </span>
            <LineCounts hunks={diff.hunks} />
            {hunkAction && chosen && (
              <IconButton icon={Undo2} label={hunkAction.label} onClick={() => hunkAction.run(chosen, encoding)} />
            )}
          </>
        )}
        <Spacer />
        {twoSided && (
          <>
            <IconButton
              icon={Columns2}
              label={t.split}
              aria-pressed={split}
              onClick={() => prefer({ layout: 'split' })}
            />
            <IconButton
              icon={Rows2}
              label={t.unified}
              aria-pressed={!split}
              onClick={() => prefer({ layout: 'unified' })}
            />
            <Divider />
            <IconButton
              icon={FoldVertical}
              label={t.fold}
              aria-pressed={fold}
              onClick={() => prefer({ fold: !fold })}
            />
          </>
        )}
        <IconButton icon={WrapText} label={t.wrap} aria-pressed={wrap} onClick={() => prefer({ wrap: !wrap })} />
        <IconButton icon={Search} label={t.find} aria-pressed={finding} onClick={() => setFinding(!finding)} />
      </Tools>
      {finding && shown && <EditorFind {...shown} inputRef={findInput} onClose={closeFind} />}
      <Notices notices={notices} />
      <div ref={host} className="diff-editors relative isolate min-h-0 flex-1" />
    </>
  )
}

type DiffCommand = 'find' | 'next' | 'previous'

function commandFor({ key, ctrlKey, metaKey, altKey, shiftKey, target }: KeyboardEvent): DiffCommand | null {
  if (altKey) return null
  if (ctrlKey || metaKey) return key.toLowerCase() === 'f' && !shiftKey ? 'find' : null
  if (key === 'F7') return shiftKey ? 'previous' : 'next'
  if (target instanceof Element && target.closest('input, textarea, select, [role=menu]')) return null
  return key === 'n' ? 'next' : key === 'p' ? 'previous' : null
}

const dialogOf = (node: unknown): Element | null =>
  node instanceof Element ? node.closest('[role=dialog], [role=alertdialog]') : null

/** The keys work wherever the focus is, such as in the file list, except across the edge of a dialog. */
function useDiffKeys(root: RefObject<HTMLElement | null>, run: (command: DiffCommand) => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const command = commandFor(event)
    if (!command || event.defaultPrevented || dialogOf(event.target) !== dialogOf(root.current)) return
    event.preventDefault()
    run(command)
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event)
    // A dialog may keep key presses from bubbling out of it.
    document.addEventListener('keydown', listener, true)
    return () => document.removeEventListener('keydown', listener, true)
  }, [])
}
