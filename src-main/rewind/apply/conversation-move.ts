import { randomUUID } from 'node:crypto'
import { Refused } from '../../contract/refusal.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import { type DshGateway, findBrancher } from '../dsh/gateway.ts'
import type { OpenPlan } from '../plans/plans.ts'

export interface Move {
  readonly fromSession: string | null
  readonly toSession: string | null
  /** The DSH process that is to make `toSession`. */
  readonly brancher?: string | undefined
}

const STAY: Move = { fromSession: null, toSession: null }

/** Where a confirmed plan takes the conversation. Refuses a choice that cannot be carried out. */
export function conversationMove(
  dsh: DshGateway,
  open: OpenPlan,
  { files, conversation, instance }: Parsed<'plans/apply'>,
): Move {
  const { plan, session, undoes, recovery } = open
  const brancher = conversation && plan.turn && session ? findBrancher(dsh, session, instance)?.id : undefined
  if (recovery) {
    const { fromSession, toSession, phase } = recovery.restore
    if (recovery.action === 'rollback')
      return phase === 'rescued' ? STAY : { fromSession: toSession, toSession: fromSession }
    // The files must not stay half restored for want of a DSH.
    return phase === 'rescued' && !brancher ? STAY : { fromSession, toSession, brancher }
  }
  if (files && !open.preview && plan.kind === 'rewind') {
    throw new Refused('turn-unprotected', 'That turn has no snapshot, so only its conversation can be rewound.')
  }
  if (conversation && session) {
    if (brancher) return { fromSession: session.id, toSession: `session-${randomUUID()}`, brancher }
    throw new Refused(
      'dsh-not-attached',
      'No running DSH can branch that conversation, so open DSH or restore the files only.',
    )
  }
  if (conversation && undoes) return { fromSession: undoes.toSession, toSession: undoes.fromSession }
  if (files) return STAY
  throw new Refused('bad-request', 'Choose the files, the conversation or both.')
}
