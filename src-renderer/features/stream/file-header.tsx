import { ChevronRight, Ellipsis, SquareCheck } from 'lucide-react'
import { memo, type ReactNode, use } from 'react'
import { useStore } from 'zustand'
import { type Change, isFolderChange, statusOfRebuildable } from '../../../src-main/contract/files.ts'
import { useReasons } from '../../i18n/reasons.ts'
import type { Viewpoint } from '../../state/timeline.ts'
import { Badge } from '../../ui/badge.tsx'
import { Checkbox } from '../../ui/fields.tsx'
import { PathLabel } from '../../ui/path-label.tsx'
import { AuthorBadges } from '../authors/author-badges.tsx'
import { StatusIcon } from '../files/status-icon.tsx'
import { useStrings as useFileStrings } from '../files/strings.ts'
import { Send } from './commands.ts'
import { FileCounts } from './line-counts.tsx'
import { useStrings } from './strings.ts'
import type { CurrentFile } from './use-view.ts'

const SMALL_BUTTON =
  'flex size-6 shrink-0 items-center justify-center rounded-md text-muted -outline-offset-2 hover:bg-hover hover:text-ink'

interface FileHeaderProps {
  readonly change: Change
  readonly viewpoint: Viewpoint
  readonly isOpen: boolean
  readonly isGone: boolean
  readonly current: CurrentFile
  readonly isTicked: boolean
  /** Left out where files are not marked as viewed. */
  readonly isViewed: boolean | undefined
  /** All files share one menu, which keeps a header cheap enough to draw while scrolling. */
  readonly onMenu: (menu: { readonly path: string; readonly anchor: HTMLElement }) => void
}

export const FileHeader = memo(function FileHeader(props: FileHeaderProps): ReactNode {
  const { change, viewpoint, isOpen, isGone, current, isTicked, isViewed, onMenu } = props
  const t = useStrings()
  const { statuses } = useFileStrings()
  const { marks } = useReasons()
  const send = use(Send)
  const { path, folded } = change
  const isCurrent = useStore(current, (shown) => shown === path)
  const rebuilt = statusOfRebuildable(change)
  const status = rebuilt ?? change.status
  // "Changed by git" says more than "Outside DSH".
  const authors = change.authors?.filter(({ kind }) => folded !== 'git' || kind !== 'outside')
  const look = `flex h-full items-center gap-2 border-y pr-2 pl-1.5 ${isCurrent ? 'bg-selected' : 'bg-surface'}`
  if (isGone) {
    return (
      <header className={`${look} pl-9.5 text-muted`}>
        <PathLabel path={path} />
        <span className="shrink-0 text-xs">{t.noLongerChanged}</span>
      </header>
    )
  }
  return (
    <header
      role="presentation"
      aria-current={isCurrent || undefined}
      onClick={() => send({ do: 'point', path })}
      className={look}
    >
      <button
        type="button"
        aria-label={t.foldFile}
        title={t.foldFile}
        aria-expanded={isOpen}
        onClick={() => send({ do: 'fold', path })}
        className={SMALL_BUTTON}
      >
        <ChevronRight size={14} className={isOpen ? 'rotate-90' : ''} />
      </button>
      <span title={statuses[status]}>
        <StatusIcon status={status} />
      </span>
      <h3 className="min-w-0 font-medium">
        <PathLabel path={path} folder={isFolderChange(change)} />
      </h3>
      <span className="sr-only">{statuses[status]}</span>
      <FileCounts change={change} />
      {isTicked && <SquareCheck size={14} role="img" aria-label={t.ticked} className="text-accent" />}
      <span className="flex flex-1 basis-0 justify-end gap-1 overflow-hidden @md:min-w-fit">
        {rebuilt && <Badge>{t.rebuildable}</Badge>}
        {folded && <Badge>{folded === 'data' ? marks['git-ignored'] : t.folded[folded]}</Badge>}
        <AuthorBadges authors={authors} viewpoint={viewpoint} />
      </span>
      {isViewed !== undefined && (
        <Checkbox checked={isViewed} onChange={() => send({ do: 'view', path })}>
          <span className="text-xs">{t.viewed}</span>
        </Checkbox>
      )}
      <button
        type="button"
        aria-label={t.fileActions}
        title={t.fileActions}
        aria-haspopup="menu"
        onClick={({ currentTarget }) => onMenu({ path, anchor: currentTarget })}
        className={SMALL_BUTTON}
      >
        <Ellipsis size={15} />
      </button>
    </header>
  )
})
