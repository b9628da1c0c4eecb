import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { useExplanation } from '../i18n/refusals.ts'
import { Button } from './button.tsx'
import { useStrings } from './strings.ts'

interface EmptyStateProps {
  readonly icon: LucideIcon
  readonly title: string
  readonly action?: ReactNode
  readonly children?: ReactNode
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="flex h-full flex-1 flex-col items-center justify-center-safe gap-1 overflow-y-auto px-8 py-3 text-center">
      <Icon size={28} strokeWidth={1.5} className="mb-2 text-muted" />
      <p className="max-w-md font-semibold wrap-anywhere">{title}</p>
      {children && <div className="max-w-sm wrap-anywhere text-muted">{children}</div>}
      {action && <div className="mt-3">{action}</div>}
    </div>
  )
}

/** It fades in late, so a quick answer shows no flash. */
export function LoadingState({ label }: { readonly label?: string }): ReactNode {
  const t = useStrings()
  return (
    <div
      role="status"
      className="flex h-full flex-1 items-center justify-center gap-2 p-8 text-muted transition-opacity delay-200 starting:opacity-0"
    >
      <LoaderCircle size={16} className="motion-safe:animate-spin" />
      {label ?? t.loading}
    </div>
  )
}

export function ErrorState({ error, onRetry }: { readonly error: unknown; readonly onRetry?: () => void }): ReactNode {
  const t = useStrings()
  const { text, detail } = useExplanation(error)
  return (
    <div role="alert" className="h-full flex-1">
      <EmptyState
        icon={CircleAlert}
        title={text}
        action={onRetry && <Button onClick={() => onRetry()}>{t.tryAgain}</Button>}
      >
        {detail}
      </EmptyState>
    </div>
  )
}
