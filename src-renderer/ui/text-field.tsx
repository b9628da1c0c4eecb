import type { ComponentProps, ReactNode } from 'react'

interface TextFieldProps extends Omit<ComponentProps<'input'>, 'onChange' | 'type'> {
  readonly label: string
  readonly value: string
  readonly onChange: (value: string) => void
}

export function TextField({ label, onChange, ...rest }: TextFieldProps): ReactNode {
  return (
    <label className="flex flex-col gap-1.5">
      <span className="font-medium">{label}</span>
      <input
        type="text"
        spellCheck={false}
        autoComplete="off"
        className="h-8 rounded-md border border-line-strong bg-canvas px-2.5 -outline-offset-1 placeholder:text-muted"
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </label>
  )
}
