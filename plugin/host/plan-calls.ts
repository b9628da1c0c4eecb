// The page's calls that lead to a write. Plans stay here, so that the page names things only by id and index.
import type { Plan } from '../../src-main/contract/plan.ts'
import type { AppLink } from './app/link.ts'
import type { Dsh } from './dsh/adapter.ts'
import { numberIn, textIn } from './page-input.ts'
import type { Handlers } from './page-input.ts'
import { ProblemError, problemOf } from './problem.ts'

export const PLAN_WAIT_MS = 120_000
export const APPLY_WAIT_MS = 60 * 60_000

interface PlanParts {
  readonly dsh: Dsh
  readonly link: AppLink
  reach(): Promise<void>
  catchUp(session: string, signal: AbortSignal): Promise<unknown>
}

export function pathsAt({ items }: Plan, indexes: unknown): string[] {
  const refusal = new ProblemError('bad-request', 'Files are chosen by their index in the plan.')
  if (!Array.isArray(indexes)) throw refusal
  return indexes.map((index: unknown) => {
    const item = typeof index === 'number' ? items[index] : undefined
    if (!item) throw refusal
    return item.path
  })
}

export function explainLoss(error: unknown): never {
  const { code } = problemOf(error)
  if (code !== 'not-running' && code !== 'not-answering') throw error
  throw new ProblemError('cut-short', 'Turnback stopped part-way, so some files may be restored already.')
}

export function planHandlers({
  dsh,
  link,
  reach,
  catchUp,
}: PlanParts): Handlers<'plan' | 'interrupted' | 'recover' | 'apply'> {
  const plans = new Map<string, Plan>()
  function offer(plan: Plan): Plan {
    for (const { id, expiresAt } of plans.values()) if (expiresAt < Date.now()) plans.delete(id)
    plans.set(plan.id, plan)
    return plan
  }
  /** An interrupted restore's session may have been deleted since, or belong to another DSH home. */
  const isHere = (place: { session: string } | null): Promise<boolean> | false =>
    place !== null && dsh.read(place.session).then(Boolean, () => false)

  return {
    async plan(input) {
      const session = textIn(input.session, 'session')
      const turn = numberIn(input.turn, 'turn')
      await reach()
      const signal = AbortSignal.timeout(PLAN_WAIT_MS)
      await catchUp(session, signal)
      return offer(await link.insist('plans/rewind', { session, turn, skipHidden: true }, signal))
    },

    interrupted: async () => (await link.call('recovery/list', {}, AbortSignal.timeout(PLAN_WAIT_MS))).interrupted,

    async recover({ action, ...input }) {
      const restore = textIn(input.restore, 'restore')
      if (action !== 'finish' && action !== 'rollback')
        throw new ProblemError('bad-request', '"action" must be "finish" or "rollback".')
      await reach()
      const signal = AbortSignal.timeout(PLAN_WAIT_MS)
      const found = (await link.insist('recovery/list', {}, signal)).interrupted.find(({ id }) => id === restore)
      if (!found) throw new ProblemError('nothing-to-recover', 'That restore has been dealt with already.')
      const plan = await link.insist('plans/recover', { workspace: found.workspace, restore, action }, signal)
      return offer({ ...plan, canBranch: plan.canBranch && (await isHere(plan.turn)) })
    },

    async apply(input) {
      const plan = plans.get(textIn(input.plan, 'plan'))
      if (!plan) throw new ProblemError('plan-expired', 'This preview has expired; preview it again.')
      const choice = { exclude: pathsAt(plan, input.unticked), outside: pathsAt(plan, input.outside) }
      const scope = { files: plan.snapshot !== null, conversation: plan.canBranch }
      await reach()
      const request = { plan: plan.id, ...choice, ...scope, instance: link.instance }
      const result = await link.call('plans/apply', request, AbortSignal.timeout(APPLY_WAIT_MS)).catch(explainLoss)
      return (await isHere(result.open)) ? result : { ...result, open: null }
    },
  }
}
