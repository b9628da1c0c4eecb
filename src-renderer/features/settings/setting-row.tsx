import { FolderOpen, RotateCcw } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { Badge } from '../../ui/badge.tsx'
import { IconButton } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/fields.tsx'
import { type Entry, type FieldName, FIELDS, hasOwnUnit } from './fields.ts'
import { useFormStrings } from './strings.ts'

interface SettingRowProps {
  readonly name: FieldName
  readonly entry: Entry
  readonly error: string | undefined
  readonly isOverride: boolean
  readonly onChange: (entry: Entry) => void
  /** Undefined while the value is inherited. */
  readonly onReset: (() => void) | undefined
}

/** The bar with Save could cover it. */
function revealIfTyping(note: HTMLElement | null): void {
  if (note?.parentElement?.contains(document.activeElement)) note.scrollIntoView({ block: 'nearest' })
}

export function SettingRow({ name, entry, error, isOverride, onChange, onReset }: SettingRowProps): ReactNode {
  const t = useFormStrings()
  const id = useId()
  const { label, help, placeholder } = t.fields[name]
  const { unit } = FIELDS[name]
  const caution = error === undefined ? FIELDS[name].caution?.(entry) : undefined
  const control = { id, name, 'aria-describedby': `${id}-help ${id}-unit ${id}-error ${id}-caution` }

  async function browse(): Promise<void> {
    const folder = await window.turnback?.pickFolder()
    if (folder) onChange(folder)
  }

  return (
    <div className="py-2">
      <div className="flex items-center gap-1.5">
        <div className="mr-2 min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <label htmlFor={id} className="font-medium">
              {label}
            </label>
            {isOverride && <Badge tone="accent">{t.overridden}</Badge>}
          </div>
          <p id={`${id}-help`} className="text-xs text-muted">
            {help}
          </p>
        </div>
        {onReset && (
          <IconButton
            icon={RotateCcw}
            label={t.reset(label)}
            onClick={() => {
              // The button is about to go.
              document.getElementById(id)?.focus()
              onReset()
            }}
          />
        )}
        {name === 'storeFolder' && window.turnback && (
          <IconButton icon={FolderOpen} label={t.browse} onClick={() => void browse()} />
        )}
        {typeof entry === 'boolean' ? (
          <span className="-mr-2.5 flex">
            <Checkbox {...control} checked={entry} onChange={onChange} />
          </span>
        ) : (
          <span className="relative flex shrink-0 items-center">
            <input
              {...control}
              type="text"
              inputMode={unit && 'decimal'}
              spellCheck={false}
              autoComplete="off"
              aria-invalid={error !== undefined}
              placeholder={placeholder}
              value={entry}
              onChange={(event) => onChange(event.target.value)}
              className={`h-8 rounded-md border border-line-strong bg-canvas px-2.5 -outline-offset-1 placeholder:text-muted aria-invalid:border-danger aria-invalid:outline-danger ${unit ? 'w-32 pr-12 tabular-nums' : 'w-56'}`}
            />
            <span id={`${id}-unit`} className="pointer-events-none absolute right-2.5 text-xs text-muted">
              {unit && entry !== '' && !hasOwnUnit(entry) && t.units[unit]}
            </span>
          </span>
        )}
      </div>
      {caution && (
        <p
          id={`${id}-caution`}
          ref={revealIfTyping}
          className="mt-1 scroll-mb-20 text-xs wrap-anywhere text-warning"
          aria-live="polite"
        >
          {t.cautions[caution.kind](caution.item)}
        </p>
      )}
      {error && (
        <p id={`${id}-error`} role="alert" className="mt-1 text-xs wrap-anywhere text-danger">
          {error}
        </p>
      )}
    </div>
  )
}
