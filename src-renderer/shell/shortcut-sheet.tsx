import { Keyboard } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { IconButton } from '../ui/button.tsx'
import { Dialog, DialogBody } from '../ui/dialog.tsx'
import { useStrings } from './strings.ts'

const KEYS = [
  ['pane', ['Tab']],
  ['move', ['↑', '↓', 'Home', 'End']],
  ['preview', ['Enter']],
  ['tick', ['Space']],
  ['change', ['N', 'P']],
  ['find', [navigator.userAgent.includes('Mac') ? '⌘ F' : 'Ctrl F']],
  ['close', ['Esc']],
  ['sheet', ['?']],
] as const

/** The button that opens the list of keys, as `?` does. */
export function ShortcutSheet(): ReactNode {
  const t = useStrings()
  const [open, setOpen] = useState(false)
  useEffect(() => {
    function onKeyDown({ key, target }: KeyboardEvent): void {
      if (key === '?' && target instanceof Element && !target.closest('input, textarea, [role=dialog]')) setOpen(true)
    }
    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  }, [])

  return (
    <>
      <IconButton icon={Keyboard} label={t.shortcuts} onClick={() => setOpen(true)} />
      {open && (
        <Dialog title={t.shortcuts} onClose={() => setOpen(false)}>
          <DialogBody>
            <dl className="flex flex-col gap-2.5">
              {KEYS.map(([action, keys]) => (
                <div key={action} className="flex items-center justify-between gap-4">
                  <dt>{t.keys[action]}</dt>
                  <dd className="flex shrink-0 gap-1">
                    {keys.map((key) => (
                      <kbd
                        key={key}
                        className="min-w-6 rounded border border-b-2 bg-surface px-1.5 text-center font-sans text-xs/5"
                      >
                        {key}
                      </kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </DialogBody>
        </Dialog>
      )}
    </>
  )
}
