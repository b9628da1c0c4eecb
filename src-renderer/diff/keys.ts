import { type RefObject, useEffect, useEffectEvent } from 'react'

export type DiffCommand = 'find' | 'next' | 'previous'

function commandFor({ key, ctrlKey, metaKey, altKey, shiftKey, target }: KeyboardEvent): DiffCommand | null {
  if (altKey) return null
  if (ctrlKey || metaKey) return key.toLowerCase() === 'f' && !shiftKey ? 'find' : null
  if (key === 'F7') return shiftKey ? 'previous' : 'next'
  if (target instanceof Element && target.closest('input, textarea, select, [role=menu]')) return null
  return key === 'n' ? 'next' : key === 'p' ? 'previous' : null
}

const dialogOf = (node: unknown): Element | null =>
  node instanceof Element ? node.closest('[role=dialog], [role=alertdialog]') : null

/** The keys work wherever the focus is, such as in the file list, except across the edge of a dialog. */
export function useDiffKeys(root: RefObject<HTMLElement | null>, run: (command: DiffCommand) => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const command = commandFor(event)
    if (!command || event.defaultPrevented || dialogOf(event.target) !== dialogOf(root.current)) return
    event.preventDefault()
    run(command)
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event)
    // A dialog may keep key presses from bubbling out of it.
    document.addEventListener('keydown', listener, true)
    return () => document.removeEventListener('keydown', listener, true)
  }, [])
}
