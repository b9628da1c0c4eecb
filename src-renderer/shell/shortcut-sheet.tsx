import { Keyboard } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import { IconButton } from '../ui/button.tsx'
import { Dialog, DialogBody } from '../ui/dialog.tsx'
import { usePlainKey } from '../ui/plain-key.ts'
import { useStrings } from './strings.ts'

const GROUPS = [
  [
    'timeline',
    [
      ['preview', ['Enter']],
      ['revert', ['R']],
      ['steps', ['→', '←']],
      ['compareNow', ['C']],
      ['compareFrom', ['Space']],
      ['compareNext', ['Shift ↑', 'Shift ↓']],
      ['rename', ['F2']],
      ['pin', ['K']],
      ['delete', ['Delete']],
      ['menu', ['Shift F10']],
      ['filter', ['/']],
      ['jump', ['G']],
    ],
  ],
  [
    'anywhere',
    [
      ['sidebar', ['[']],
      ['timeline', [']']],
      ['pane', ['Tab']],
      ['move', ['↑', '↓', 'Home', 'End']],
      ['page', ['PgUp', 'PgDn']],
      ['tick', ['Space']],
      ['folder', ['→', '←']],
      ['close', ['Esc']],
      ['sheet', ['?']],
    ],
  ],
  [
    'diff',
    [
      ['nextChange', ['N', 'F7']],
      ['previousChange', ['P', 'Shift F7']],
      ['file', ['J', 'K']],
      ['foldFile', ['X']],
      ['filterFiles', ['T']],
      ['viewed', ['V']],
      ['drop', ['D']],
      ['undoDrop', ['U']],
      ['line', ['↓', '↑']],
      ['moreLines', ['Shift ↓', 'Shift ↑']],
      ['keepLine', ['Space']],
      ['find', [navigator.userAgent.includes('Mac') ? '⌘ F' : 'Ctrl F']],
      ['match', ['Enter', 'Shift Enter']],
    ],
  ],
] as const

/** The sheet stays open when a narrower window moves its button from the sidebar to the rail. */
const useOpen = create<boolean>(() => false)
const setOpen = (open: boolean): void => useOpen.setState(open, true)

/** The button that opens the list of keys, as `?` does. */
export function ShortcutSheet(): ReactNode {
  const t = useStrings()
  const open = useOpen()
  usePlainKey('?', () => setOpen(true))

  return (
    <>
      <IconButton icon={Keyboard} label={t.shortcuts} onClick={() => setOpen(true)} />
      {open && (
        <Dialog size="wide" title={t.shortcuts} onClose={() => setOpen(false)}>
          <DialogBody>
            <div
              role="group"
              tabIndex={0}
              aria-label={t.shortcuts}
              className="grid grid-cols-[auto_auto_auto] gap-x-5 text-xs lg:gap-x-10 lg:text-sm"
            >
              {GROUPS.map(([group, shortcuts]) => (
                <section key={group}>
                  <h3 className="mb-2 text-xs font-semibold text-muted">{t.keyGroups[group]}</h3>
                  <dl className="flex flex-col gap-1.5">
                    {shortcuts.map(([action, keys]) => (
                      <div key={action} className="flex items-center justify-between gap-2">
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
                </section>
              ))}
            </div>
          </DialogBody>
        </Dialog>
      )}
    </>
  )
}
