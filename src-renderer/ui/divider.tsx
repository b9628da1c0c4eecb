import type { ReactNode } from 'react'
import { Separator } from 'react-resizable-panels'

/** The draggable line between two panes. */
export function Divider({ label }: { readonly label: string }): ReactNode {
  return (
    <Separator
      aria-label={label}
      className="bg-line outline-offset-0 aria-[orientation=horizontal]:h-px aria-[orientation=vertical]:w-px data-[separator=active]:bg-accent data-[separator=hover]:bg-accent"
    />
  )
}
