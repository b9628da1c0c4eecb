import { skipToken, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { MAX_COUNTS_AT_ONCE } from '../../../src-main/contract/diff.ts'
import type { Change } from '../../../src-main/contract/files.ts'
import type { Input } from '../../../src-main/contract/routes/index.ts'
import { call } from '../../api/client.ts'
import { gathered } from '../../api/gather.ts'
import { useFormat } from '../../i18n/format.ts'
import { sidesOf } from '../diff/notices.ts'
import { useStrings } from '../diff/strings.ts'
import { hasContent } from './items.ts'

const countsOf = gathered(
  async (pairs: Input<'diff/counts'>['pairs']) => (await call('diff/counts', { pairs })).counts,
  MAX_COUNTS_AT_ONCE,
)

/** The lines that a change added and removed. The files in view share one request. */
export function FileCounts({ change }: { readonly change: Change }): ReactNode {
  const t = useStrings()
  const { number } = useFormat()
  const { before, after } = sidesOf(change)
  const pair = { before: before?.hash ?? null, after: after?.hash ?? null }
  const isCounted = hasContent(change) && change.folded !== 'data'
  const { data } = useQuery({
    queryKey: ['diff/counts', pair],
    queryFn: isCounted ? ({ signal }) => countsOf(pair, signal) : skipToken,
  })
  if (!data || data.added + data.removed === 0) return null
  return (
    <span
      role="img"
      aria-label={t.lineCounts(data.added, data.removed)}
      className="flex shrink-0 gap-1 text-xs tabular-nums"
    >
      {data.added > 0 && <span className="text-added">+{number(data.added)}</span>}
      {data.removed > 0 && <span className="text-removed">−{number(data.removed)}</span>}
    </span>
  )
}
