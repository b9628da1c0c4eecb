import { Tooltip as Base } from '@base-ui/react/tooltip'
import { LoaderCircle, type LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactElement, ReactNode } from 'react'

const BASE =
  'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap select-none disabled:opacity-50'

const VARIANTS = {
  primary: 'bg-accent-solid text-on-solid enabled:hover:brightness-95',
  danger: 'bg-danger-solid text-on-solid enabled:hover:brightness-95',
  plain: 'border border-line-strong bg-raised text-ink enabled:hover:bg-hover',
  /** For words that stand among muted text, where a quiet button would pass for more of it. */
  link: 'text-accent enabled:hover:bg-hover',
  quiet:
    'text-muted not-aria-pressed:enabled:hover:bg-hover not-aria-pressed:enabled:hover:text-ink aria-pressed:bg-selected aria-pressed:text-accent',
}

interface ButtonProps extends ComponentProps<'button'> {
  readonly variant?: keyof typeof VARIANTS
  readonly icon?: LucideIcon
  readonly busy?: boolean
}

export function Button({
  variant = 'plain',
  icon: Icon,
  busy = false,
  disabled,
  className = '',
  children,
  onClick,
  ...rest
}: ButtonProps): ReactNode {
  const isToggle = 'aria-pressed' in rest || 'aria-expanded' in rest
  return (
    <button
      type="button"
      disabled={disabled || busy}
      // A double click is one wish. Its second half would start the work again, or hit a button that has just appeared.
      onClick={(event) => (event.detail > 1 && !isToggle ? event.preventDefault() : onClick?.(event))}
      className={`${BASE} h-7 px-2.5 ${VARIANTS[variant]} ${className}`}
      {...rest}
    >
      {busy ? <LoaderCircle size={14} className="motion-safe:animate-spin" /> : Icon && <Icon size={14} />}
      {children}
    </button>
  )
}

interface IconButtonProps extends ComponentProps<'button'> {
  readonly icon: LucideIcon
  /** Its accessible name and its tooltip. */
  readonly label: string
}

export function IconButton({ icon: Icon, label, className = '', ...rest }: IconButtonProps): ReactNode {
  return (
    <Tooltip text={label}>
      <button type="button" aria-label={label} className={`${BASE} size-7 ${VARIANTS.quiet} ${className}`} {...rest}>
        <Icon size={15} />
      </button>
    </Tooltip>
  )
}

export function Tooltip({ text, children }: { readonly text: string; readonly children: ReactElement }): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={children} />
      <Base.Portal>
        <Base.Positioner sideOffset={6}>
          <Base.Popup className="max-w-80 rounded-md bg-ink px-2 py-1 text-xs text-canvas">{text}</Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  )
}
