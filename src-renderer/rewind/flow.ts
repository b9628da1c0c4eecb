import { create } from 'zustand'
import type { Plan, RestoreResult } from '../../src-main/contract/plan.ts'
import { call, refusalOf } from '../api/client.ts'
import { showSession, useNavigation } from '../shell/navigation.ts'
import { editedSince, recordRetry } from './attempts.ts'
import { holdPrompt, sendHeldPrompt } from './prompts.ts'
import { fetchPlan, type PlanRequest } from './request.ts'
import { DEFAULT_TICKS, type Ticks } from './ticks.ts'

export type Scope = 'both' | 'files' | 'conversation'

export type Stage =
  | { readonly name: 'planning' }
  | { readonly name: 'refused'; readonly error: unknown }
  /** `setback` is why the last confirmation was not carried out. */
  | { readonly name: 'preview'; readonly plan: Plan; readonly setback?: unknown }
  | { readonly name: 'applying'; readonly plan: Plan; readonly stopping: boolean }
  | { readonly name: 'incomplete'; readonly plan: Plan; readonly result: RestoreResult }

export interface Flow {
  readonly request: PlanRequest
  readonly stage: Stage
  /** The user's choices outlast a plan, so that previewing again loses none. */
  readonly ticks: Ticks
  readonly scope: Scope | null
  /** What to send into the branch, once the user has chosen to. */
  readonly prompt?: string | undefined
  /** The write whose failed paths this one tries again. */
  readonly retries?: string
  /** For an undo: the paths that were edited after the write. Null where that is not known. */
  readonly edited?: readonly string[] | null | undefined
}

/** The one restore, rewind or undo that the dialog is showing. */
export const useFlow = create<{ flow: Flow | null }>(() => ({ flow: null }))

export function updateFlow(changes: Partial<Flow>): void {
  useFlow.setState(({ flow }) => ({ flow: flow && { ...flow, ...changes } }))
}

export const closeFlow = (): void => useFlow.setState({ flow: null })

export async function preview(request: PlanRequest, setback?: unknown): Promise<void> {
  const planning: Stage = { name: 'planning' }
  updateFlow({ request, stage: planning })
  const stage = await fetchPlan(request).then(
    (plan): Stage => ({ name: 'preview', plan, setback }),
    (error: unknown): Stage => ({ name: 'refused', error }),
  )
  const edited =
    request.kind === 'undo' && stage.name === 'preview'
      ? await editedSince(stage.plan, request.restore).catch(() => null)
      : undefined
  // The dialog may have been closed, or opened for something else, in the meantime.
  if (useFlow.getState().flow?.stage === planning) updateFlow({ stage, edited })
}

export function openPlan(request: PlanRequest): void {
  useFlow.setState({ flow: { request, stage: { name: 'planning' }, ticks: DEFAULT_TICKS, scope: null } })
  void preview(request)
}

export function scopesOf(plan: Plan): Scope[] {
  if (plan.kind !== 'rewind') return ['both']
  if (plan.snapshot === null) return plan.canBranch ? ['conversation'] : []
  return plan.canBranch ? ['both', 'files', 'conversation'] : ['files']
}

export const promptToSend = ({ prompt }: Flow, plan: Plan, scope: Scope | undefined): string | undefined =>
  plan.kind === 'rewind' && scope !== 'files' ? prompt : undefined

export const stopsAgents = ({ working, snapshot }: Plan, scope: Scope | undefined): boolean =>
  working && snapshot !== null && scope !== 'conversation'

export async function apply(flow: Flow, plan: Plan, scope: Scope): Promise<void> {
  const { request, ticks, retries } = flow
  const prompt = promptToSend(flow, plan, scope)
  updateFlow({ stage: { name: 'applying', plan, stopping: false } })
  let result: RestoreResult
  try {
    result = await call('plans/apply', {
      plan: plan.id,
      ...ticks,
      files: scope !== 'conversation',
      conversation: scope !== 'files',
      refill: prompt === undefined,
      stopAgents: stopsAgents(plan, scope),
    })
  } catch (setback) {
    // With no answer it may have been applied. Sending the same plan again is safe; a new one could branch twice.
    if (refusalOf(setback).code === 'app-unreachable') return updateFlow({ stage: { name: 'preview', plan, setback } })
    return preview(request, setback)
  }
  if (result.open && useNavigation.getState().session !== null) showSession(result.open.session)
  if (retries !== undefined) recordRetry(plan.workspace, retries, result.id)
  if (prompt !== undefined && result.open) {
    holdPrompt({ session: result.open.session, prompt, request: result.id })
    const stage = useFlow.getState().flow?.stage
    const wasStopped = stage?.name === 'applying' && stage.stopping
    // An agent must not start on half-restored files unless the user says so.
    if (result.failed.length === 0 && !wasStopped) await sendHeldPrompt()
  }
  if (result.failed.length > 0 || result.notCarried) updateFlow({ stage: { name: 'incomplete', plan, result } })
  else closeFlow()
}

export async function stop(plan: Plan): Promise<void> {
  updateFlow({ stage: { name: 'applying', plan, stopping: true } })
  // The outcome, whatever it is, arrives as the answer to `apply`.
  await call('plans/stop', { plan: plan.id }).catch(() => undefined)
}

/** Only the failed files: the conversation, if it was part of the plan, has already branched. */
export function retryFailed({ workspace, snapshot }: Plan, { id, failed }: RestoreResult): void {
  if (snapshot === null) return
  updateFlow({ scope: null, retries: id })
  const request = useFlow.getState().flow?.request
  // A hunk is tried again as a hunk, never as its whole file.
  void preview(
    request?.kind === 'hunk'
      ? request
      : { kind: 'restore', workspace, snapshot, paths: failed.map(({ path }) => path) },
  )
}
