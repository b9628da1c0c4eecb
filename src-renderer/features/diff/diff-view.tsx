import { File, Folder, Link, type LucideIcon, ShieldOff } from 'lucide-react'
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import type { Change, PathState } from '../../../src-main/contract/files.ts'
import { nameOf } from '../../../src-main/contract/paths.ts'
import { useFormat } from '../../i18n/format.ts'
import { useReasons } from '../../i18n/reasons.ts'
import { EmptyState } from '../../ui/empty-state.tsx'
import { ContentView, type ContentViewProps } from './content-view.tsx'
import { changeNotices, type ExplainUnknown, fileIn, type Notice, sidesOf, versionNotices } from './notices.ts'
import { usePreferences } from './preferences.ts'
import { useStrings } from './strings.ts'
import type { HunkAction } from './text-view.tsx'

/** Narrower than this, each side would hold under fifty characters. */
export const MIN_SPLIT_WIDTH = 840

const ICONS: Record<PathState['kind'], LucideIcon> = {
  file: File,
  absent: File,
  folder: Folder,
  link: Link,
  unknown: ShieldOff,
}

function useExplainUnknown(): ExplainUnknown {
  const { unknown } = useReasons()
  const { bytes } = useFormat()
  return ({ reason, size }) => (size === undefined ? unknown[reason] : `${unknown[reason]} (${bytes(size)})`)
}

export function useChangeNotices(change: Change): Notice[] {
  const t = useStrings()
  const notices = changeNotices(change, t, useExplainUnknown())
  return sidesOf(change).same ? [...notices, { text: t.sameContent }] : notices
}

function InWords({ state, notices }: { readonly state: PathState; readonly notices: readonly Notice[] }): ReactNode {
  return (
    <EmptyState icon={ICONS[state.kind]} title={notices[0]?.text ?? ''}>
      {notices.slice(1).map(({ text }) => (
        <p key={text}>{text}</p>
      ))}
    </EmptyState>
  )
}

interface FrameProps extends Omit<ContentViewProps, 'layout'> {
  readonly label: string
  /** What to picture when there is no content to show. */
  readonly state: PathState
  readonly actions: ReactNode
  readonly hasHeader?: boolean | undefined
}

function Frame({ label, state, actions, hasHeader = true, ...content }: FrameProps): ReactNode {
  const { path, fileKey, before, after, notices } = content
  const root = useRef<HTMLElement>(null)
  const [wide, setWide] = useState(false)
  const layout = usePreferences((preferences) => preferences.layout) ?? (wide ? 'split' : 'unified')
  useLayoutEffect(() => {
    const section = root.current!
    const measure = (): void => setWide(section.clientWidth >= MIN_SPLIT_WIDTH)
    const observer = new ResizeObserver(measure)
    observer.observe(section)
    measure()
    return () => observer.disconnect()
  }, [])

  const name = nameOf(path)
  return (
    <section ref={root} aria-label={label} className="flex size-full min-h-0 min-w-0 flex-1 flex-col bg-canvas">
      {hasHeader && (
        <div className="flex min-h-10 shrink-0 flex-wrap items-center justify-end gap-x-2 border-b px-3 py-1">
          <h2 title={path} className="flex min-w-0 grow basis-36">
            <span className="truncate text-muted">{path.slice(0, path.length - name.length)}</span>
            <span className="max-w-full shrink-0 truncate font-semibold">{name}</span>
          </h2>
          {actions}
        </div>
      )}
      {before || after ? (
        <ContentView key={`${fileKey} ${before?.hash} ${after?.hash}`} {...content} layout={layout} />
      ) : (
        <InWords state={state} notices={notices} />
      )}
    </section>
  )
}

/** Where a change comes from: two snapshots, or a plan. A database is read with its logs from there. */
export type Origin =
  { readonly from?: string; readonly to: string } | { readonly plan: string; readonly onlySession?: boolean }

interface DiffViewProps {
  readonly workspace: string
  readonly change: Change
  readonly origin?: Origin
  /** Buttons for the whole file, at the end of the header. */
  readonly actions?: ReactNode
  readonly hunkAction?: HunkAction
  /** False where the file's name already stands above the view. */
  readonly hasHeader?: boolean
}

export function DiffView({ workspace, change, origin, actions, hunkAction, hasHeader }: DiffViewProps): ReactNode {
  const t = useStrings()
  const notices = useChangeNotices(change)
  const { before, after, plain } = sidesOf(change)
  const unknown = [change.before, change.after].find((state) => state.kind === 'unknown')
  const { path, renamedFrom } = change
  return (
    <Frame
      label={t.diffOf(change.path)}
      path={change.path}
      fileKey={`${workspace}/${change.path}`}
      state={unknown ?? (change.after.kind === 'absent' ? change.before : change.after)}
      before={before}
      after={after}
      plain={plain}
      notices={notices}
      actions={actions}
      hunkAction={hunkAction}
      hasHeader={hasHeader}
      database={origin && ('plan' in origin ? { ...origin, path } : { ...origin, workspace, path, renamedFrom })}
    />
  )
}

interface FileViewProps {
  readonly path: string
  readonly state: PathState
  /** With it, the file keeps the encoding that was picked in its diff. */
  readonly workspace?: string
  /** With both, a database shows its tables. */
  readonly snapshot?: string
  readonly actions?: ReactNode
}

/** One version of a path. */
export function FileView({ path, state, workspace = '', snapshot, actions }: FileViewProps): ReactNode {
  const t = useStrings()
  const notices = versionNotices(state, t, useExplainUnknown())
  return (
    <Frame
      label={path}
      path={path}
      fileKey={`${workspace}/${path}`}
      state={state}
      before={null}
      after={fileIn(state)}
      plain
      notices={notices}
      actions={actions}
      database={snapshot === undefined ? undefined : { workspace, path, to: snapshot }}
    />
  )
}
