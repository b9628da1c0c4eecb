import { PanelLeftClose, PanelLeftOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import { useSidePane } from '../../state/panes.ts'
import { IconButton } from '../../ui/button.tsx'
import { useStrings } from './strings.ts'

interface PaneHeaderProps {
  /** What is on show. */
  readonly children: ReactNode
  readonly actions: ReactNode
}

/** The one header of the third pane. */
export function PaneHeader({ children, actions }: PaneHeaderProps): ReactNode {
  const t = useStrings()
  const { isOpen, toggle } = useSidePane('timeline')
  return (
    <header className="@container flex min-h-13 shrink-0 flex-wrap items-center gap-x-2 gap-y-1.5 border-b px-2 py-1.5">
      <IconButton
        icon={isOpen ? PanelLeftClose : PanelLeftOpen}
        label={isOpen ? t.hideTimeline : t.showTimeline}
        onClick={toggle}
      />
      <div className="min-w-44 flex-1">{children}</div>
      <div className="ml-auto flex flex-wrap items-center justify-end gap-1.5">{actions}</div>
    </header>
  )
}
