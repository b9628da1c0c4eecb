import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useExplanation } from '../i18n/refusals.ts'

const TONES = {
  info: { Icon: Info, box: 'bg-surface', icon: 'text-muted' },
  success: { Icon: CircleCheck, box: 'bg-added-soft', icon: 'text-added' },
  warning: { Icon: TriangleAlert, box: 'bg-warning-soft', icon: 'text-warning' },
  danger: { Icon: CircleAlert, box: 'bg-danger-soft', icon: 'text-danger' },
}

interface NoticeProps {
  readonly tone?: keyof typeof TONES
  /** Edge to edge, in place of a rounded box. */
  readonly banner?: boolean
  readonly action?: ReactNode
  readonly children: ReactNode
}

export function Notice({ tone = 'info', banner = false, action, children }: NoticeProps): ReactNode {
  const { Icon, box, icon } = TONES[tone]
  return (
    <div
      role={tone === 'warning' || tone === 'danger' ? 'alert' : 'status'}
      className={`flex shrink-0 flex-wrap items-center gap-x-3 gap-y-2 px-3 py-2 ${box} ${banner ? 'border-b' : 'rounded-lg'}`}
    >
      <div className="flex min-w-0 flex-1 basis-70 items-start gap-2">
        <Icon size={15} className={`mt-0.5 ${icon}`} />
        <div className="min-w-0 flex-1 wrap-anywhere">{children}</div>
      </div>
      {action}
    </div>
  )
}

/** Nothing while there is no error. */
export function ErrorNotice({ error, banner }: { readonly error: unknown; readonly banner?: boolean }): ReactNode {
  const { text, detail } = useExplanation(error)
  if (!error) return null
  return (
    <Notice tone="danger" banner={banner}>
      {text}
      {detail && <p className="text-xs text-muted">{detail}</p>}
    </Notice>
  )
}
