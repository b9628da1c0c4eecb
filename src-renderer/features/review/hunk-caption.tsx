import { useQuery } from '@tanstack/react-query'
import { MessageSquare, PenLine } from 'lucide-react'
import type { ReactNode } from 'react'
import { MAX_DIFFS_AT_ONCE } from '../../../src-main/contract/diff.ts'
import type { Turn } from '../../../src-main/contract/history.ts'
import type { Credit } from '../../../src-main/contract/review.ts'
import type { Input } from '../../../src-main/contract/routes/index.ts'
import { type Span, turnId } from '../../../src-main/contract/steps.ts'
import { call } from '../../api/client.ts'
import { gathered } from '../../api/gather.ts'
import type { ShownHunk } from '../stream/props.ts'
import { useStrings } from './strings.ts'

interface HunkCaptionProps {
  readonly workspace: string
  readonly span: Span
  readonly target: ShownHunk
  /** By `turnId`. */
  readonly turns: ReadonlyMap<string, Turn>
}

const authorsOf = gathered(
  async (files: Input<'review/authors'>['files']) => (await call('review/authors', { files })).files,
  MAX_DIFFS_AT_ONCE,
)

/** One question serves all the hunks of a file. */
function useCredits({ workspace, span, target }: HunkCaptionProps): readonly Credit[] | undefined {
  const { change, diff, hunk, encoding, ignoreWhitespace } = target
  const { path, renamedFrom } = change
  const after = change.after.kind === 'file' ? change.after.hash : null
  const file = { workspace, snapshot: span.from, to: span.to, path, renamedFrom, after, encoding }
  const { data, isError } = useQuery({
    queryKey: ['review/authors', file, diff.before.encoding, ignoreWhitespace],
    queryFn: ({ signal }) => authorsOf({ ...file, ranges: diff.hunks.map((each) => each.after.bytes) }, signal),
  })
  if (data === undefined && !isError) return undefined
  return data?.hunks[diff.hunks.indexOf(hunk)] ?? [{ kind: 'unknown' }]
}

/** The prompt that wrote a hunk, the latest first. */
export function HunkCaption(props: HunkCaptionProps): ReactNode {
  const t = useStrings()
  const credits = useCredits(props)
  // Its room is kept, so that the lines do not move when it arrives.
  if (!credits) return <span className="block h-6" />
  function describe(credit: Credit): string {
    if (credit.kind === 'outside') return credit.isSure ? t.outside : t.perhapsOutside
    if (credit.kind !== 'turn') return credit.kind === 'restore' ? t.byRestore : t.unknown
    const name = t.turn(credit.turn, props.turns.get(turnId(credit))?.prompt ?? '')
    return credit.isSure ? name : t.perhaps(name)
  }
  const names = credits.map(describe)
  const Icon = credits.some(({ kind }) => kind === 'turn') ? MessageSquare : PenLine
  return (
    <span title={names.join('\n')} className="flex h-6 min-w-0 items-center gap-1.5 font-sans text-xs text-muted">
      <Icon size={12} className="shrink-0" />
      <span className="truncate">{names.join(' · ')}</span>
    </span>
  )
}
