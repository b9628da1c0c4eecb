import type { ReactNode } from 'react'

interface SectionProps {
  readonly title: string
  /** Beside the title. */
  readonly control?: ReactNode
  readonly children: ReactNode
}

export function Section({ title, control, children }: SectionProps): ReactNode {
  return (
    <section className="flex flex-col gap-3 rounded-xl border bg-canvas p-5">
      <div className="flex items-center justify-between gap-6">
        <h2 className="shrink-0 text-base font-semibold">{title}</h2>
        {control}
      </div>
      {children}
    </section>
  )
}
