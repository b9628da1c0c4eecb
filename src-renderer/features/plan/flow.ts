import { create } from 'zustand'
import type { Choice, Conflict } from '../../../src-main/contract/conflicts.ts'
import { ancestorsOf } from '../../../src-main/contract/paths.ts'
import { hasNews } from '../../../src-main/contract/plan-rows.ts'
import type { Plan, Reach, RestoreResult } from '../../../src-main/contract/plan.ts'
import { confirmationOf, type Forecast } from '../../../src-main/contract/selection.ts'
import { DEFAULT_TICKS, startingTicks, type Ticks, untick } from '../../../src-main/contract/ticks.ts'
import { call, refusalOf } from '../../api/client.ts'
import { showSession, useNavigation } from '../../state/navigation.ts'
import { type Choices, listedItems, settlementsOf } from './choices.ts'
import { holdPrompt, sendHeldPrompt } from './prompts.ts'
import { fetchPlan, type PlanRequest } from './request.ts'

export type Stage =
  | { readonly name: 'planning' }
  | { readonly name: 'refused'; readonly error: unknown }
  /** `setback` is why the last confirmation was not carried out. An outdated plan lacks the latest choice. */
  | { readonly name: 'preview'; readonly plan: Plan; readonly setback?: unknown; readonly isOutdated?: true }
  | { readonly name: 'applying'; readonly plan: Plan; readonly stopping: boolean }
  | { readonly name: 'result'; readonly plan: Plan; readonly result: RestoreResult }

/** A confirmation that got no answer may have been applied. Only the same plan, with the same choices, is safe to send again. */
export const isUnanswered = (stage: Stage): boolean =>
  stage.name === 'preview' && refusalOf(stage.setback).code === 'app-unreachable'

export interface Flow {
  readonly request: PlanRequest
  readonly stage: Stage
  /** The user's choices outlast a plan, so that previewing again loses none. */
  readonly ticks: Ticks
  readonly scope: Reach | null
  readonly choices?: Choices
  /** The path, or the key of the row, whose diff or conflicts are on show. */
  readonly shown?: string | undefined
  /** What to send into the branch, once the user has chosen to. */
  readonly prompt?: string | undefined
  /** The write whose failed paths this one tries again. */
  readonly retries?: string
  /** A confirmation asked for the agents to be stopped. */
  readonly askedToStop?: boolean
  /** The last plan that was on show. */
  readonly seen?: Plan
  /** Called once the write has changed something. */
  readonly onWritten?: ((result: RestoreResult) => void) | undefined
}

/** The one restore, rewind or undo that the dialog is showing. */
export const useFlow = create<{ flow: Flow | null }>(() => ({ flow: null }))

export function updateFlow(changes: Partial<Flow>): void {
  useFlow.setState(({ flow }) => ({ flow: flow && { ...flow, ...changes } }))
}

export const closeFlow = (): void => useFlow.setState({ flow: null })

export const preview = (request: PlanRequest, setback?: unknown): Promise<void> =>
  makePlan(request, { name: 'planning' }, setback)

/** The app does the merging, so a file with every pick made needs a new plan. The old one stays on show until then. */
export async function settle({ path, id }: Conflict, picks: readonly (Choice | null)[]): Promise<void> {
  const { flow } = useFlow.getState()
  if (flow?.stage.name !== 'preview') return
  updateFlow({ choices: new Map(flow.choices).set(path, { id, picks }) })
  if (!picks.includes(null)) await makePlan(flow.request, { ...flow.stage, isOutdated: true }, flow.stage.setback)
}

/** Plans again, with the old plan on show until then. */
export const refresh = ({ request }: Flow, stage: Extract<Stage, { name: 'preview' }>): Promise<void> =>
  makePlan(request, { ...stage, isOutdated: true }, undefined)

async function makePlan(request: PlanRequest, planning: Stage, setback: unknown): Promise<void> {
  updateFlow({ request, stage: planning })
  const stage = await fetchPlan(
    request,
    settlementsOf(useFlow.getState().flow?.choices),
    useNavigation.getState().session ?? undefined,
  ).then(
    (plan): Stage => ({ name: 'preview', plan, setback }),
    (error: unknown): Stage => ({ name: 'refused', error }),
  )

  // The dialog may have been closed, or opened for something else, in the meantime.
  const { flow } = useFlow.getState()
  if (flow?.stage !== planning) return
  if (stage.name !== 'preview') return updateFlow({ stage })
  updateFlow({ stage, seen: stage.plan, ticks: startingTicks(stage.plan, flow.ticks, flow.seen) })
}

const flowFor = (request: PlanRequest): Flow => ({
  request,
  stage: { name: 'planning' },
  ticks: DEFAULT_TICKS,
  scope: null,
})

export function openPlan(request: PlanRequest): void {
  useFlow.setState({ flow: flowFor(request) })
  void preview(request)
}

/** Each is planned only once the one before it is written, or its plan would be stale. */
let unasked: Promise<void> = Promise.resolve()

/** Writes with no dialog where the app says that there is nothing to ask. All else, refusals included, goes to the dialog. */
export function applyOrAsk(request: PlanRequest, onWritten: (result: RestoreResult) => void): Promise<void> {
  const show = (stage: Stage, more?: Partial<Flow>): void =>
    useFlow.setState({ flow: { ...flowFor(request), onWritten, stage, ...more } })
  async function attempt(): Promise<void> {
    const plan = await fetchPlan(request, [], undefined)
    const asking = { seen: plan, ticks: startingTicks(plan, DEFAULT_TICKS, undefined) }
    if (!plan.isRoutine) return show({ name: 'preview', plan }, asking)
    try {
      const result = await call('plans/apply', { plan: plan.id, conversation: false })
      if (hasWritten(result)) onWritten(result)
      if (result.outcome !== 'done') show({ name: 'result', plan, result })
    } catch (setback) {
      const stage: Stage = { name: 'preview', plan, setback }
      show(stage, asking)
      if (!isUnanswered(stage)) await preview(request, setback)
    }
  }
  return (unasked = unasked.then(attempt).catch((error: unknown) => show({ name: 'refused', error })))
}

const hasWritten = ({ restored, deleted }: RestoreResult): boolean => restored.length + deleted.length > 0

export async function apply(flow: Flow, plan: Plan, forecast: Forecast): Promise<void> {
  const { request, ticks, retries } = flow
  const prompt = forecast.branches ? flow.prompt : undefined
  updateFlow({
    stage: { name: 'applying', plan, stopping: false },
    askedToStop: flow.askedToStop || forecast.stopsAgents,
  })
  let result: RestoreResult
  try {
    result = await call('plans/apply', {
      plan: plan.id,
      ...ticks,
      ...confirmationOf(forecast),
      refill: prompt === undefined,
      retries,
    })
  } catch (setback) {
    const stage: Stage = { name: 'preview', plan, setback }
    return isUnanswered(stage) ? updateFlow({ stage }) : preview(request, setback)
  }
  if (hasWritten(result)) flow.onWritten?.(result)
  if (result.open && useNavigation.getState().session !== null) showSession(result.open.session)

  if (prompt !== undefined && result.open) {
    holdPrompt({ session: result.open.session, prompt, request: result.id })
    const stage = useFlow.getState().flow?.stage
    const wasStopped = stage?.name === 'applying' && stage.stopping
    // An agent must not start on half-restored files unless the user says so.
    if (result.outcome !== 'partly' && !wasStopped) await sendHeldPrompt()
  }
  if (hasNews(plan, result)) updateFlow({ stage: { name: 'result', plan, result } })
  else closeFlow()
}

export async function stop(plan: Plan): Promise<void> {
  updateFlow({ stage: { name: 'applying', plan, stopping: true } })
  // The outcome, whatever it is, arrives as the answer to `apply`.
  await call('plans/stop', { plan: plan.id }).catch(() => undefined)
}

function onlyFailed(plan: Plan, failed: RestoreResult['failed']): Ticks {
  const wanted = new Set(failed.flatMap(({ path }) => [path, ...ancestorsOf(path)]))
  const others = listedItems(plan).filter(({ path, partner = path }) => !wanted.has(path) && !wanted.has(partner))
  return untick(
    useFlow.getState().flow?.ticks ?? DEFAULT_TICKS,
    others.map(({ path }) => path),
  )
}

/** Only the failed files: the conversation, if it was part of the plan, has already branched. */
export function retryFailed(plan: Plan, { id, failed }: RestoreResult): void {
  const { workspace, snapshot } = plan
  if (snapshot === null) return
  updateFlow({ scope: null, retries: id })
  const request = useFlow.getState().flow?.request
  const isMerge = request?.kind === 'revert' || (request && useFlow.getState().flow?.ticks.onlySession)
  if (isMerge) updateFlow({ ticks: onlyFailed(plan, failed), scope: request.kind === 'rewind' ? 'files' : null })
  // A hunk or a merge is tried again as such, never as whole files, which would take later work with them.
  void preview(
    request?.kind === 'hunk' || isMerge
      ? request
      : { kind: 'restore', workspace, snapshot, paths: failed.map(({ path }) => path) },
  )
}
