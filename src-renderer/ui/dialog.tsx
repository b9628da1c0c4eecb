import { Dialog as Base } from '@base-ui/react/dialog'
import { X } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { Button } from './button.tsx'
import { useStrings } from './strings.ts'

const SIZES = {
  small: 'w-[28rem]',
  medium: 'w-[42rem]',
  wide: 'w-[64rem]',
  large: 'h-[52rem] w-[76rem] low:max-h-[calc(100dvh-1rem)] low:max-w-[calc(100vw-1rem)]',
}

interface DialogProps {
  readonly title: string
  readonly description?: ReactNode
  /** It stands beside the title, and holds for all of the dialog. */
  readonly control?: ReactNode
  readonly size?: keyof typeof SIZES
  /** Left out while the dialog must stay open. */
  readonly onClose?: (() => void) | undefined
  readonly children: ReactNode
}

/** Open for as long as it is rendered. Its first text field takes the focus; no action does. */
export function Dialog({ title, description, control, size = 'small', onClose, children }: DialogProps): ReactNode {
  const t = useStrings()
  const popup = useRef<HTMLDivElement>(null)
  return (
    <Base.Root open disablePointerDismissal onOpenChange={() => onClose?.()}>
      <Base.Portal>
        <Base.Backdrop forceRender className="fixed inset-0 bg-scrim" />
        <Base.Popup
          ref={popup}
          initialFocus={() =>
            popup.current?.querySelector<HTMLElement>('input[type=text], [data-field]') ?? popup.current
          }
          className={`fixed top-1/2 left-1/2 flex max-h-[calc(100dvh-3rem)] max-w-[calc(100vw-3rem)] -translate-1/2 flex-col overflow-hidden rounded-xl border bg-canvas shadow-2xl outline-none ${SIZES[size]}`}
        >
          <div className="flex items-start gap-3 border-b py-3.5 pr-3 pl-5 low:py-2">
            <div className="min-w-0 flex-1">
              <Base.Title className="text-base/7 font-semibold wrap-anywhere">{title}</Base.Title>
              {description && (
                <Base.Description className="line-clamp-2 wrap-anywhere text-muted">{description}</Base.Description>
              )}
            </div>
            {control}
            {onClose && <Button variant="quiet" icon={X} aria-label={t.close} className="px-2!" onClick={onClose} />}
          </div>
          {children}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  )
}

export function DialogBody({ children }: { readonly children: ReactNode }): ReactNode {
  return <div className="flex min-h-0 flex-col gap-3 overflow-y-auto px-5 py-4 *:shrink-0">{children}</div>
}

export function DialogFooter({ children }: { readonly children: ReactNode }): ReactNode {
  return <div className="flex items-center justify-end gap-2 border-t bg-surface px-5 py-3 low:py-2">{children}</div>
}
