import { FlaskConical, Folder, FolderX, ListChecks, PanelLeftClose, PanelLeftOpen, Settings } from 'lucide-react'
import type { ReactNode } from 'react'
import { isPaired } from '../../../src-main/contract/app.ts'
import type { Workspace } from '../../../src-main/contract/history.ts'
import { useRoute } from '../../api/queries.ts'
import { showPage, showReview, showWorkspace } from '../../state/navigation.ts'
import { useSidePane } from '../../state/panes.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button, IconButton, Tooltip } from '../../ui/button.tsx'
import { VirtualList } from '../../ui/virtual-list.tsx'
import { AddFolderButton } from './add-buttons.tsx'
import { AlwaysOnMark } from './always-on-mark.tsx'
import { RemoveButton } from './remove-button.tsx'
import { SessionList } from './session-list.tsx'
import { useStrings } from './strings.ts'

interface SidebarProps {
  readonly workspaces: readonly Workspace[]
  readonly workspace: Workspace
  readonly currentSession: string | null | undefined
  /** They stand at the foot, before the button for the settings. */
  readonly buttons: ReactNode
}

const HEADING = 'text-xs font-semibold text-muted'

export function Sidebar({ workspaces, workspace, currentSession, buttons }: SidebarProps): ReactNode {
  const t = useStrings()
  const { toggle } = useSidePane('sidebar')
  return (
    <nav aria-label={t.sidebar} className="flex h-full flex-col bg-surface">
      <div className="flex h-13 shrink-0 items-center gap-1 border-b px-2">
        <Tooltip text={t.reviewHelp}>
          <Button variant="primary" icon={ListChecks} className="min-w-0 flex-1" onClick={() => showReview()}>
            {t.review}
          </Button>
        </Tooltip>
        <IconButton icon={PanelLeftClose} label={t.hideSidebar} onClick={toggle} />
      </div>
      <div className="flex h-10 shrink-0 items-center justify-between pr-2 pl-4">
        <h2 className={HEADING}>{t.workspaces}</h2>
        <div className="flex">
          <RemoveButton workspace={workspace} workspaces={workspaces} />
          <AddFolderButton compact />
        </div>
      </div>
      <VirtualList
        label={t.workspaces}
        items={workspaces}
        rowHeight={30}
        keyOf={({ id }) => id}
        selected={workspace.id}
        onSelect={({ id }) => showWorkspace(id)}
        className="max-h-2/5 shrink-0 px-2"
        rowClassName="gap-2 rounded-md px-2"
      >
        {({ id, name, path, sample, missing }) => {
          const Icon = missing ? FolderX : sample ? FlaskConical : Folder
          return (
            <>
              <Icon size={15} className="text-muted" />
              <span title={path} className="flex-1 truncate font-medium">
                {name}
              </span>
              {sample && <Badge tone="accent">{t.sample}</Badge>}
              {missing && <Badge tone="warning">{t.missing}</Badge>}
              <AlwaysOnMark workspace={id} />
            </>
          )
        }}
      </VirtualList>
      <h2 className={`px-4 pt-5 pb-2 ${HEADING}`}>{t.sessions}</h2>
      <SessionList workspace={workspace.id} current={currentSession} />
      <div className="flex items-center border-t py-2 pr-1 pl-2">
        <DshStatus />
        <div className="ml-auto flex">
          {buttons}
          <IconButton icon={Settings} label={t.settings} onClick={() => showPage('settings')} />
        </div>
      </div>
    </nav>
  )
}

/** What stays of the sidebar while it is collapsed. */
export function SidebarRail({ buttons }: Pick<SidebarProps, 'buttons'>): ReactNode {
  const t = useStrings()
  const { toggle } = useSidePane('sidebar')
  return (
    <nav
      aria-label={t.sidebar}
      className="flex w-11 shrink-0 flex-col items-center gap-1 border-r bg-surface pt-3 pb-2"
    >
      <IconButton icon={PanelLeftOpen} label={t.showSidebar} onClick={toggle} />
      <Tooltip text={t.review}>
        <Button
          variant="primary"
          icon={ListChecks}
          aria-label={t.review}
          className="mt-2 mb-auto w-7 px-0!"
          onClick={() => showReview()}
        />
      </Tooltip>
      <DshStatus isBrief />
      {buttons}
      <IconButton icon={Settings} label={t.settings} onClick={() => showPage('settings')} />
    </nav>
  )
}

function DshStatus({ isBrief = false }: { readonly isBrief?: boolean }): ReactNode {
  const t = useStrings()
  const { data, error } = useRoute('app/status', {})
  if (!data || error) return null
  const [text, dot] =
    data.attached.length > 0
      ? [t.attached, 'bg-added']
      : isPaired(data)
        ? [t.detached, 'bg-line-strong']
        : [t.unpaired, 'bg-warning']
  return (
    <Button
      variant="quiet"
      title={text}
      className={`text-xs ${isBrief ? 'w-7' : 'min-w-0 shrink! pr-1! pl-2!'}`}
      onClick={() => showPage('settings')}
    >
      <span className={`size-2 shrink-0 rounded-full ${dot}`} />
      <span className={isBrief ? 'sr-only' : 'truncate'}>{text}</span>
    </Button>
  )
}
