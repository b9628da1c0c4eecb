import { Progress } from '@base-ui/react/progress'
import type { ReactNode } from 'react'
import { useFormat } from '../i18n/format.ts'

interface ProgressBarProps {
  readonly label: string
  /** Left out until the size of the work is known. */
  readonly progress: { readonly done: number; readonly total: number } | undefined
}

export function ProgressBar({ label, progress }: ProgressBarProps): ReactNode {
  const format = useFormat()
  return (
    <Progress.Root value={progress?.done ?? null} max={progress?.total} className="min-w-0 flex-1 text-xs text-muted">
      <div className="mb-1 flex justify-between gap-3">
        <Progress.Label>{label}</Progress.Label>
        {progress && (
          <span className="tabular-nums">
            {format.number(progress.done)} / {format.number(progress.total)}
          </span>
        )}
      </div>
      <Progress.Track className="h-1 overflow-hidden rounded-full bg-line">
        <Progress.Indicator className="h-full bg-accent-solid transition-[width] data-indeterminate:opacity-50 motion-safe:data-indeterminate:animate-pulse" />
      </Progress.Track>
    </Progress.Root>
  )
}
