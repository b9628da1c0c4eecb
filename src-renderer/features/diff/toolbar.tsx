import { Info, TriangleAlert } from 'lucide-react'
import { createContext, type ReactNode, use, useState } from 'react'
import { createPortal } from 'react-dom'
import type { Notice } from './notices.ts'

const ToolSlot = createContext<HTMLElement | null>(null)

/** It outlives the view below it, so a control that reloads that view keeps the keyboard's focus. */
export function WithToolbar({
  controls,
  children,
}: {
  readonly controls: ReactNode
  readonly children: ReactNode
}): ReactNode {
  const [slot, setSlot] = useState<HTMLElement | null>(null)
  return (
    <>
      <div className="@container flex shrink-0 flex-wrap items-center justify-end gap-0.5 border-b px-2 py-1 not-has-[button,select]:hidden">
        <div ref={setSlot} className="contents" />
        {controls}
      </div>
      <ToolSlot value={slot}>{children}</ToolSlot>
    </>
  )
}

/** A view's own controls, which go at the start of the toolbar. */
export function Tools({ children }: { readonly children: ReactNode }): ReactNode {
  const slot = use(ToolSlot)
  return slot && createPortal(children, slot)
}

export const Spacer = (): ReactNode => <span className="flex-1" />

export const Divider = (): ReactNode => <span className="mx-1 h-4 border-l @max-xl:hidden" />

export function Notices({ notices }: { readonly notices: readonly Notice[] }): ReactNode {
  return notices.map(({ text, warning }) => (
    <p
      key={text}
      className={`flex shrink-0 gap-2 border-b px-3 py-1.5 wrap-anywhere ${warning ? 'bg-warning-soft text-warning' : 'bg-surface'}`}
    >
      {warning ? <TriangleAlert size={14} className="mt-0.75" /> : <Info size={14} className="mt-0.75 text-muted" />}
      {text}
    </p>
  ))
}
