import { Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Notice } from './notices.ts'

export function Toolbar({ children }: { readonly children: ReactNode }): ReactNode {
  return <div className="flex min-h-9 shrink-0 flex-wrap items-center gap-0.5 border-b px-2 py-1">{children}</div>
}

export const Spacer = (): ReactNode => <span className="flex-1" />

export const Divider = (): ReactNode => <span className="mx-1 h-4 border-l" />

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
