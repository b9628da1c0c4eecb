import type { ComponentProps, ReactNode } from 'react'

interface CheckboxProps extends Omit<ComponentProps<'input'>, 'onChange' | 'type'> {
  readonly checked: boolean
  readonly mixed?: boolean
  readonly onChange: (checked: boolean) => void
}

/** Without children it needs an `aria-label`. */
export function Checkbox({ mixed = false, onChange, children, ...rest }: CheckboxProps): ReactNode {
  return (
    <label className="inline-flex min-h-6 min-w-6 shrink-0 items-center gap-2 select-none">
      <input
        type="checkbox"
        ref={(input) => {
          if (input) input.indeterminate = mixed
        }}
        className="size-3.5 accent-accent-solid"
        onChange={(event) => onChange(event.target.checked)}
        {...rest}
      />
      {children}
    </label>
  )
}
