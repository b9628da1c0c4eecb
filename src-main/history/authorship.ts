// Who changed the files between two scans. It is worked out from the records of steps, turns and restores at each use.
import type { Author, Doubt, StepCoverage, TurnPlace } from '../contract/steps.ts'
import type { Reader } from '../engine/store/database.ts'

/** The changes that scans after `from`, up to and including `to`, were the first to see. */
export interface Stretch {
  readonly from: number
  readonly to: number
  readonly author: Author
}

/** Something that may have changed files. `to` is null while it goes on. */
type Claim = { readonly from: number; readonly to: number | null } & (
  | { readonly kind: 'restore' }
  | (TurnPlace & { readonly kind: 'turn'; readonly coverage: StepCoverage })
  | (TurnPlace & {
      readonly kind: 'step'
      readonly step: number
      readonly subagent: string | null
      readonly doubt: Doubt | null
    })
)

const SEQ = (snapshot: string): string => `(SELECT seq FROM snapshots WHERE id = ${snapshot})`
/** Without its own snapshots, a turn is placed by its time. */
const SEQ_BEFORE_TURN =
  'SELECT coalesce(max(seq), 0) FROM snapshots WHERE workspace = $workspace AND time <= started_at'
const SEQ_AFTER_TURN = `SELECT min(seq) FROM snapshots WHERE workspace = $workspace AND time > started_at
  AND kind <> 'step' AND id IS NOT snapshot_before AND state <> 'running'`

const CLAIMS = [
  `SELECT 'restore' AS kind, ${SEQ('rescue')} AS "from", coalesce(${SEQ('snapshot_after')}, ${SEQ('rescue')} + 1) AS "to"
   FROM restores WHERE workspace = $workspace AND rescue NOT NULL`,
  `SELECT 'turn' AS kind, session, turn, steps AS coverage,
     coalesce(${SEQ('snapshot_before')}, (${SEQ_BEFORE_TURN})) AS "from", coalesce(${SEQ('snapshot_after')}, (${SEQ_AFTER_TURN})) AS "to"
   FROM turns WHERE workspace = $workspace AND steps <> 'all'`,
  `SELECT 'step' AS kind, session, turn, number AS step, subagent, doubt, ${SEQ('snapshot_before')} AS "from", ${SEQ('snapshot_after')} AS "to"
   FROM steps WHERE workspace = $workspace AND writes`,
]

function authorAmong(claims: readonly Claim[]): Author {
  if (claims.some(({ kind }) => kind === 'restore')) return { kind: 'restore' }
  const steps = claims.filter((claim) => claim.kind === 'step')
  // A turn that lacks some steps adds no doubt to those that it has.
  const isExplained = ({ session, turn }: TurnPlace): boolean =>
    steps.some((step) => step.session === session && step.turn === turn)
  const turns = claims.filter((claim) => claim.kind === 'turn').filter((turn) => !isExplained(turn))
  const [only] = steps
  if (!only && turns.length === 0) return { kind: 'outside' }
  const doubt =
    steps.find((step) => step.doubt)?.doubt ?? (turns.length > 0 ? 'unrecorded' : steps.length > 1 ? 'overlap' : null)
  if (only && !doubt) {
    const { session, turn, step, subagent } = only
    return subagent === null
      ? { kind: 'session', session, turn, step }
      : { kind: 'subagent', session, turn, step, subagent }
  }
  const places = new Map([...steps, ...turns].map(({ session, turn }) => [`${turn} ${session}`, { session, turn }]))
  return { kind: 'uncertain', doubt: doubt ?? 'unrecorded', turns: [...places.values()] }
}

/** Oldest first, and with no holes. The ends of each are scans that snapshots keep, or `from` and `to` themselves. */
export async function stretchesBetween(
  reader: Reader,
  workspace: number,
  from: number,
  to: number,
): Promise<Stretch[]> {
  const found = await Promise.all(
    CLAIMS.map((claims) =>
      reader.all<Claim>(
        `SELECT * FROM (${claims}) WHERE "from" < $to AND ("to" IS NULL OR "to" > max($from, "from"))`,
        {
          $workspace: workspace,
          $from: from,
          $to: to,
        },
      ),
    ),
  )
  const waiting = found.flat().sort((a, b) => b.from - a.from)
  const inside = waiting.flatMap((claim) => [claim.from, claim.to ?? to]).filter((seq) => from < seq && seq < to)
  const stretches: Stretch[] = []
  let open: Claim[] = []
  let start = from
  for (const end of from < to ? [...new Set([...inside, to])].sort((a, b) => a - b) : []) {
    while ((waiting.at(-1)?.from ?? Infinity) <= start) open.push(waiting.pop() as Claim)
    open = open.filter((claim) => (claim.to ?? Infinity) >= end)
    stretches.push({ from: start, to: end, author: authorAmong(open) })
    start = end
  }
  return stretches
}
