import { FileSearch, Search } from 'lucide-react'
import { useEffect, useRef, type ReactNode } from 'react'
import { useNavigation } from '../shell/navigation.ts'
import { isPlainKey } from '../ui/plain-key.ts'
import { useStrings } from './strings.ts'

const FIELD = 'flex min-w-0 items-center gap-2 px-3 -outline-offset-2 outline-accent focus-within:outline-2'
const INPUT = 'min-w-0 flex-1 outline-none placeholder:text-muted'

export function FilterBar(): ReactNode {
  const t = useStrings()
  const text = useNavigation((navigation) => navigation.textFilter)
  const path = useNavigation((navigation) => navigation.pathFilter)
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (!isPlainKey(event, '/')) return
      event.preventDefault()
      input.current?.focus()
    }
    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  }, [])

  return (
    <div className="flex h-9 shrink-0 border-b">
      <label className={`flex-3 ${FIELD}`}>
        <Search size={14} className="text-muted" />
        <input
          type="search"
          ref={input}
          maxLength={1000}
          aria-label={t.filter}
          placeholder={t.filter}
          value={text}
          onChange={({ target }) => useNavigation.setState({ textFilter: target.value })}
          className={INPUT}
        />
      </label>
      <label className={`flex-2 border-l ${FIELD}`}>
        <FileSearch size={14} className="text-muted" />
        <input
          type="text"
          spellCheck={false}
          maxLength={1000}
          aria-label={t.pathFilter}
          placeholder={t.path}
          value={path}
          onChange={({ target }) => useNavigation.setState({ pathFilter: target.value })}
          className={INPUT}
        />
      </label>
    </div>
  )
}
