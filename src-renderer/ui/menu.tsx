import { ContextMenu as BaseContext } from '@base-ui/react/context-menu'
import { Menu as Base } from '@base-ui/react/menu'
import type { LucideIcon } from 'lucide-react'
import type { ReactElement, ReactNode } from 'react'

const POPUP = 'min-w-44 rounded-lg border bg-raised p-1 shadow-lg outline-none'

export function Menu({
  trigger,
  children,
}: {
  readonly trigger: ReactElement
  readonly children: ReactNode
}): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner sideOffset={4} align="end">
          <Base.Popup className={POPUP}>{children}</Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  )
}

/** Opens where `area` is right-clicked, or on the keyboard's menu key. */
export function ContextMenu({
  area,
  children,
}: {
  readonly area: ReactElement
  readonly children: ReactNode
}): ReactNode {
  return (
    <BaseContext.Root>
      <BaseContext.Trigger render={area} />
      <BaseContext.Portal>
        <BaseContext.Positioner>
          <BaseContext.Popup className={POPUP}>{children}</BaseContext.Popup>
        </BaseContext.Positioner>
      </BaseContext.Portal>
    </BaseContext.Root>
  )
}

export function MenuSeparator(): ReactNode {
  return <Base.Separator className="mx-2 my-1 h-px bg-line" />
}

interface MenuItemProps {
  /** The key that does the same outside the menu. */
  readonly shortcut?: string
  readonly icon?: LucideIcon
  readonly disabled?: boolean
  readonly onClick: () => void
  readonly children: ReactNode
}

export function MenuItem({ icon: Icon, shortcut, children, ...rest }: MenuItemProps): ReactNode {
  return (
    <Base.Item
      className="flex h-7 items-center gap-2 rounded-md px-2 outline-none select-none data-disabled:opacity-50 data-highlighted:bg-hover"
      {...rest}
    >
      {Icon && <Icon size={14} className="text-muted" />}
      {children}
      {shortcut && (
        <kbd aria-hidden className="ml-auto pl-6 font-sans text-xs text-muted">
          {shortcut}
        </kbd>
      )}
    </Base.Item>
  )
}
