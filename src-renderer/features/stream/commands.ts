import { createContext, type RefObject, useEffect, useEffectEvent } from 'react'
import type { Range } from '../../../src-main/contract/diff.ts'
import type { Selecting } from './cursor.ts'

/** What a key or a click asks of the stream. Without a path it means the current file. */
export type Command =
  | { readonly do: 'hunk' | 'file'; readonly by: 1 | -1 }
  | { readonly do: 'line'; readonly by: 1 | -1; readonly extend: boolean }
  | { readonly do: 'top' | 'keep-line' | 'unselect' | 'find' | 'filter' }
  | { readonly do: 'fold' | 'view' | 'tick' | 'show' | 'point' | 'as-text' | 'retry'; readonly path?: string }
  | { readonly do: 'drop'; readonly path?: string; readonly hunk?: number }
  | {
      readonly do: 'pick'
      readonly path: string
      readonly hunk: number
      readonly row?: number
      readonly how?: Selecting
    }
  | { readonly do: 'unfold'; readonly path: string; readonly lines: Range }
  | { readonly do: 'match'; readonly path: string; readonly row: number }
  | { readonly do: 'fold-all'; readonly isOpen: boolean }

export const Send = createContext<(command: Command) => void>(() => {})

const LETTERS: Readonly<Record<string, Command>> = {
  n: { do: 'hunk', by: 1 },
  p: { do: 'hunk', by: -1 },
  j: { do: 'file', by: 1 },
  k: { do: 'file', by: -1 },
  x: { do: 'fold' },
  v: { do: 'view' },
  d: { do: 'drop' },
  t: { do: 'filter' },
}

function commandFor({ key, ctrlKey, metaKey, altKey, shiftKey, repeat, target }: KeyboardEvent): Command | undefined {
  if (altKey || !(target instanceof Element) || target.closest('[role=dialog], [role=alertdialog]')) return undefined
  if (ctrlKey || metaKey) return key.toLowerCase() === 'f' && !shiftKey ? { do: 'find' } : undefined
  if (key === 'F7') return { do: 'hunk', by: shiftKey ? -1 : 1 }
  if (target.closest('input:not([type=checkbox]), textarea, select, [role=menu]')) return undefined
  const command = LETTERS[key.toLowerCase()]
  return repeat && command && !('by' in command) ? undefined : command
}

/** The keys work wherever the focus is, unless the list that has it uses them itself. */
export function useStreamKeys(root: RefObject<HTMLElement | null>, send: (command: Command) => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const command = commandFor(event)
    if (!command || event.defaultPrevented || root.current?.closest('[inert]')) return
    event.preventDefault()
    send(command)
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event)
    document.addEventListener('keydown', listener)
    return () => document.removeEventListener('keydown', listener)
  }, [])
}
