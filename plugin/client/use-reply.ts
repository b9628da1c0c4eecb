import { useEffect, useState } from 'react'
import type { PageCalls, PageReply } from '../host/page-contract.ts'
import type { Host } from './host.ts'

/** Follows one of the host's answers about a session. Undefined until the first has come. */
export function useReply<Name extends 'rewound' | 'snapshots'>(
  host: Host,
  name: Name,
  session: string,
): PageReply<PageCalls[Name]['output']> | undefined {
  const [last, setLast] = useState<{ session: string; reply: PageReply<PageCalls[Name]['output']> }>()
  useEffect(() => {
    let requests = 0
    const reload = (): void => {
      const request = ++requests
      void host.call(name, { session }).then((reply) => request === requests && setLast({ session, reply }))
    }
    reload()
    return host.onChange(reload)
  }, [host, name, session])
  return last?.session === session ? last.reply : undefined
}
