import type { ReactNode } from 'react'

const TONES = {
  neutral: 'border-line-strong text-muted',
  accent: 'border-accent/40 text-accent',
  warning: 'border-warning/40 bg-warning-soft text-warning',
  danger: 'border-danger/40 bg-danger-soft text-danger',
}

interface BadgeProps {
  readonly tone?: keyof typeof TONES
  readonly help?: string
  /** It is shortened where its neighbours would otherwise be cut off. */
  readonly yields?: boolean
  readonly children: ReactNode
}

export function Badge({ tone = 'neutral', help, yields = false, children }: BadgeProps): ReactNode {
  return (
    <span
      title={help}
      className={`${yields ? 'min-w-7 truncate' : 'shrink-0'} rounded-full border px-1.5 text-[11px]/4 font-medium whitespace-nowrap ${TONES[tone]}`}
    >
      {children}
    </span>
  )
}
