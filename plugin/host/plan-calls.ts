// The page's calls that lead to a write. Plans stay here, so that the page names things only by id and index.
import type { Plan } from '../../src-main/contract/plan.ts'
import { numberIn, textIn } from './page-input.ts'
import type { Handlers } from './page-input.ts'
import { folderOf, patience } from './page-snapshots.ts'
import type { CallParts } from './page-snapshots.ts'
import { ProblemError, problemOf } from './problem.ts'

export const APPLY_WAIT_MS = 60 * 60_000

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
  changed,
}: CallParts): Handlers<'plan' | 'restore' | 'undo' | 'interrupted' | 'recover' | 'apply'> {
  const plans = new Map<string, Plan>()
  /** By plan. A confirmation whose answer was lost is repeated, and the agent must not get its prompt twice. */
  const sendings = new WeakMap<Plan, Promise<string | void>>()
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
      const signal = patience()
      await catchUp(session, signal)
      if (input.revert !== true)
        return offer(await link.insist('plans/rewind', { session, turn, skipHidden: true }, signal))
      const plan = await link.insist('plans/revert', { session, turn }, signal)
      // Hunks are file content, which the page is never given.
      return offer({ ...plan, conflicts: plan.conflicts.map((conflict) => ({ ...conflict, hunks: [] })) })
    },

    async restore({ session, snapshot }) {
      const request = { workspace: await folderOf(dsh, session), snapshot: textIn(snapshot, 'snapshot') }
      return offer(await link.insist('plans/restore', request, patience()))
    },

    async undo({ session, undo }) {
      const request = { workspace: await folderOf(dsh, session), restore: textIn(undo, 'undo') }
      return offer(await link.insist('plans/undo', request, patience()))
    },

    interrupted: async () => (await link.call('recovery/list', {}, patience())).interrupted,

    async recover({ action, ...input }) {
      const restore = textIn(input.restore, 'restore')
      if (action !== 'finish' && action !== 'rollback')
        throw new ProblemError('bad-request', '"action" must be "finish" or "rollback".')
      await reach()
      const signal = patience()
      const found = (await link.insist('recovery/list', {}, signal)).interrupted.find(({ id }) => id === restore)
      if (!found) throw new ProblemError('nothing-to-recover', 'That restore has been dealt with already.')
      const plan = await link.insist('plans/recover', { workspace: found.workspace, restore, action }, signal)
      return offer({ ...plan, canBranch: plan.canBranch && (await isHere(plan.turn)) })
    },

    async apply(input) {
      const plan = plans.get(textIn(input.plan, 'plan'))
      if (!plan) throw new ProblemError('plan-expired', 'This preview has expired; preview it again.')
      const choice = { exclude: pathsAt(plan, input.unticked), outside: pathsAt(plan, input.outside) }
      const prompt = input.prompt === undefined ? undefined : textIn(input.prompt, 'prompt')
      const request = {
        ...choice,
        plan: plan.id,
        files: plan.snapshot !== null && input.scope !== 'conversation',
        conversation: (plan.canBranch || plan.kind === 'undo') && input.scope !== 'files',
        onlySession: input.onlySession === true,
        stopAgents: input.stopAgents === true,
        instance: link.instance,
      }
      await reach()
      const result = await link.call('plans/apply', request, AbortSignal.timeout(APPLY_WAIT_MS)).catch(explainLoss)
      changed()
      const { open, failed } = result
      if (!open || !(await isHere(open))) return { ...result, open: null }
      if (!prompt?.trim() || !plan.canBranch) return result
      if (failed.length === 0 && !sendings.has(plan)) {
        sendings.set(
          plan,
          dsh.prompt(open.session, prompt).then(() => prompt, dsh.warn),
        )
      }
      const sent = (await sendings.get(plan)) ?? undefined
      return { ...result, sent, open: { ...open, prompt: sent === prompt ? '' : prompt } }
    },
  }
}
