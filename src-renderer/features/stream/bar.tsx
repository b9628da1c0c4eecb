import { ArrowDown, ArrowUp, ChevronsDownUp, ChevronsUpDown, ListTree, Search, SlidersHorizontal } from 'lucide-react'
import { type ReactNode, use } from 'react'
import { Button, IconButton } from '../../ui/button.tsx'
import { Menu, MenuCheck, MenuItem, MenuSeparator } from '../../ui/menu.tsx'
import { prefer, usePreferences } from '../diff/preferences.ts'
import { useStrings as useDiffStrings } from '../diff/strings.ts'
import { Send } from './commands.ts'
import { useStrings } from './strings.ts'

const BAR = '@container flex min-h-10 shrink-0 flex-wrap items-center gap-x-1 border-b py-1 pr-1.5'

interface BarProps {
  /** Without any, it holds only its slots. */
  readonly hasChanges: boolean
  readonly hasTree: boolean
  readonly onTree: (hasTree: boolean) => void
  readonly split: boolean
  /** How many files there are, or are shown or ticked. */
  readonly status: string
  /** Which of its file's hunks is the current one. */
  readonly position: string | undefined
  readonly start: ReactNode
  readonly end: ReactNode
  /** More items for the menu. */
  readonly menu: ReactNode
}

/** The stream's one bar of controls. */
export function Bar({ hasChanges, hasTree, onTree, split, status, position, start, end, menu }: BarProps): ReactNode {
  const t = useStrings()
  const words = useDiffStrings()
  const send = use(Send)
  const preferences = usePreferences()
  if (!hasChanges)
    return (
      <div className={`${BAR} pl-9.5`}>
        {start}
        <span className="flex-1" />
        {end}
      </div>
    )
  return (
    <div className={`${BAR} pl-1.5`}>
      <IconButton icon={ListTree} label={t.tree} aria-pressed={hasTree} onClick={() => onTree(!hasTree)} />
      {start}
      <span role="status" className="flex-1 px-1 text-xs whitespace-nowrap text-muted">
        {status}
      </span>
      {preferences.ignoreWhitespace && (
        <Button
          variant="quiet"
          aria-pressed
          title={words.showWhitespace}
          className="text-xs"
          onClick={() => prefer({ ignoreWhitespace: false })}
        >
          {t.whitespaceHidden}
        </Button>
      )}
      <span role="status" className="px-1 text-xs whitespace-nowrap text-muted tabular-nums @max-md:sr-only">
        {position}
      </span>
      <IconButton icon={ArrowUp} label={words.previousChange} onClick={() => send({ do: 'hunk', by: -1 })} />
      <IconButton icon={ArrowDown} label={words.nextChange} onClick={() => send({ do: 'hunk', by: 1 })} />
      <IconButton icon={Search} label={words.find} onClick={() => send({ do: 'find' })} />
      <Menu trigger={<IconButton icon={SlidersHorizontal} label={t.options} />}>
        <MenuCheck checked={split} onChange={() => prefer({ layout: split ? 'unified' : 'split' })}>
          {words.split}
        </MenuCheck>
        {(['wrap', 'fold', 'ignoreWhitespace'] as const).map((name) => (
          <MenuCheck key={name} checked={preferences[name]} onChange={() => prefer({ [name]: !preferences[name] })}>
            {words[name]}
          </MenuCheck>
        ))}
        <MenuSeparator />
        <MenuItem icon={ChevronsDownUp} onClick={() => send({ do: 'fold-all', isOpen: false })}>
          {t.foldAll}
        </MenuItem>
        <MenuItem icon={ChevronsUpDown} onClick={() => send({ do: 'fold-all', isOpen: true })}>
          {t.unfoldAll}
        </MenuItem>
        <MenuSeparator />
        {menu}
      </Menu>
      {end}
    </div>
  )
}
