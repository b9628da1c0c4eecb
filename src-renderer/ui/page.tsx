import { ArrowLeft } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from './button.tsx'
import { useStrings } from './strings.ts'

interface SectionProps {
  readonly title: string
  readonly children: ReactNode
}

/** A column of sections that takes the place of the history. */
export function Page({ title, onBack, children }: SectionProps & { readonly onBack: () => void }): ReactNode {
  const t = useStrings()
  return (
    <div className="relative h-full scroll-pt-16 overflow-y-auto bg-surface px-8 pb-8">
      <header className="sticky top-0 z-10 -mx-8 mb-5 border-b bg-surface px-8">
        <div className="mx-auto flex h-13 max-w-2xl items-center gap-2">
          <Button autoFocus variant="quiet" icon={ArrowLeft} className="-ml-2.5" onClick={onBack}>
            {t.back}
          </Button>
          <h1 className="border-l pl-4 text-lg font-semibold tracking-tight">{title}</h1>
        </div>
      </header>
      <div className="mx-auto flex max-w-2xl flex-col gap-4">{children}</div>
    </div>
  )
}

export function Section({ title, control, children }: SectionProps & { readonly control?: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-3 rounded-xl border bg-canvas p-5">
      <div className="flex items-center justify-between gap-6">
        <h2 className="text-base font-semibold wrap-anywhere">{title}</h2>
        {control}
      </div>
      {children}
    </section>
  )
}
