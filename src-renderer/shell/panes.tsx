import { useEffect, type ReactNode } from 'react'
import { Group, Panel, useDefaultLayout } from 'react-resizable-panels'
import type { Workspace } from '../../src-main/contract/history.ts'
import { useRoute } from '../api/queries.ts'
import { RowPane } from '../changes/row-pane.tsx'
import { UndoBar } from '../rewind/undo-bar.tsx'
import { TimelinePane } from '../timeline/timeline-pane.tsx'
import { Divider } from '../ui/divider.tsx'
import { Sidebar } from '../workspaces/sidebar.tsx'
import { showRow, showWorkspace, useNavigation } from './navigation.ts'
import { useStrings } from './strings.ts'

/** `workspaces` is never empty. */
export function Panes({ workspaces }: { readonly workspaces: readonly Workspace[] }): ReactNode {
  const t = useStrings()
  const navigation = useNavigation()
  const layout = useDefaultLayout({ id: 'turnback.panes', storage: localStorage })
  const workspace = workspaces.find(({ id }) => id === navigation.workspace) ?? workspaces[0]!
  const timeline = useRoute('timeline', { workspace: workspace.id, session: navigation.session ?? undefined })
  const rows = timeline.data?.rows
  const row =
    rows?.find(
      ({ id, kind, point }) => id === navigation.row || (kind === 'snapshot' && point?.id === navigation.row),
    ) ?? rows?.[0]

  // What is shown by default becomes the selection, so that new history never replaces what the user is reading.
  useEffect(() => {
    if (navigation.workspace === null) showWorkspace(workspace.id)
    else if (row && navigation.row === null) showRow(row.id)
  }, [navigation, workspace, row])

  return (
    <div className="flex h-full flex-col">
      <Group className="min-h-0 flex-1" defaultLayout={layout.defaultLayout} onLayoutChanged={layout.onLayoutChanged}>
        <Panel id="sidebar" defaultSize={236} minSize={160} maxSize={420} groupResizeBehavior="preserve-pixel-size">
          <Sidebar workspaces={workspaces} workspace={workspace} currentSession={timeline.data?.currentSession} />
        </Panel>
        <Divider label={t.resizeSidebar} />
        <Panel id="timeline" defaultSize={380} minSize={280} groupResizeBehavior="preserve-pixel-size">
          <TimelinePane key={workspace.id} workspace={workspace} timeline={timeline} selected={row?.id} />
        </Panel>
        <Divider label={t.resizeTimeline} />
        <Panel id="changes" minSize={320}>
          {row && <RowPane key={`${workspace.id}/${row.id}`} workspace={workspace.id} row={row} />}
        </Panel>
      </Group>
      {timeline.data && <UndoBar timeline={timeline.data} />}
    </div>
  )
}
