import type { ComponentProps, ReactNode } from 'react'
import { useStrings } from './strings.ts'

export function PromptField(props: ComponentProps<'textarea'>): ReactNode {
  const t = useStrings()
  return (
    <textarea
      aria-label={t.prompt}
      className="field-sizing-content max-h-[min(12rem,22dvh)] min-h-16 w-full resize-none rounded-md border border-line-strong bg-canvas px-2.5 py-1.5 -outline-offset-1 placeholder:text-muted"
      {...props}
    />
  )
}
