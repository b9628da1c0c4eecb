import type { RestoreKind } from '../../src-main/contract/restores.ts'
import { isWithin } from '../../src-main/contract/paths.ts'
import { hasNews } from '../../src-main/contract/plan-rows.ts'
import type { Plan, Reach } from '../../src-main/contract/plan.ts'
import { type Forecast, forecastOf } from '../../src-main/contract/selection.ts'
import { DEFAULT_TICKS, startingTicks, type Ticks } from '../../src-main/contract/ticks.ts'
import type { Applied, PageReply, Problem, Recovery } from '../host/page-contract.ts'
import { recall, remember } from './browser-storage.ts'
import type { DshPage, SlotProps } from './dsh.ts'
import type { Host } from './host.ts'
import { observable } from './observable.ts'

interface TurnTarget {
  readonly session: string
  readonly turn: number
  /** The files go to this earlier snapshot, and not to the turn's own. */
  readonly snapshot?: string
}

interface RecoveryTarget extends Recovery {
  /** What was interrupted. */
  readonly kind: RestoreKind
}

export type Target =
  | TurnTarget
  | RecoveryTarget
  /** `revert` is the turn to take back. */
  | { readonly session: string; readonly revert: number }
  | { readonly session: string; readonly snapshot: string }
  | { readonly session: string; readonly undo: string; readonly isFilesOnly?: true }

export const isRecovery = (target: Target): target is RecoveryTarget => 'restore' in target

/** What the user has chosen. It is kept when the plan is made again. */
export interface Choices {
  readonly ticks: Ticks
  /** Left out until the user chooses. */
  readonly reach?: Reach
  /** A confirmation asked for the agents to be stopped. */
  readonly askedToStop?: boolean
  /** The last plan that was on show. */
  readonly seen?: Plan
  /** The prompt to send into the branch, and where the browser keeps it until it is sent or cancelled. */
  readonly edit?: { readonly key: string; readonly text: string }
}

export interface Preview extends Choices {
  readonly stage: 'preview' | 'applying'
  readonly plan: Plan
  /** Why the last confirmation did not go through. */
  readonly problem?: Problem
}

export type RewindState = { readonly target: Target } & Choices &
  (
    | { readonly stage: 'planning' }
    | { readonly stage: 'refused'; readonly problem: Problem }
    | Preview
    /** Skipped where a session opens and all went well, except by a recovery. */
    | { readonly stage: 'done'; readonly result: Applied; readonly opened: boolean; readonly unsent?: string }
  )

export interface Controls extends SlotProps {
  readonly host: Host
  readonly flow: RewindFlow
}

const DEFAULTS: Choices = { ticks: DEFAULT_TICKS }

const forecasts = new WeakMap<Preview, Forecast>()

/** Worked out once for each state, since a plan can hold a hundred thousand paths. */
export function forecastFor(preview: Preview): Forecast {
  if (!forecasts.has(preview)) forecasts.set(preview, forecastOf(preview.plan, preview.ticks, preview.reach))
  return forecasts.get(preview)!
}

/** A confirmation that got no answer may have been applied. Only the same plan, with the same choices, is safe to send again. */
export const isUnanswered = ({ problem }: Preview): boolean => problem?.code === 'dsh-unreachable'

export const promptToSend = (preview: Preview): string | undefined =>
  forecastFor(preview).branches ? preview.edit?.text : undefined

/** One rewind, revert, restore, undo or recovery, from the click to the open session. */
export class RewindFlow {
  readonly state = observable<RewindState | null>(null)
  readonly #host: Host
  readonly #dsh: DshPage

  constructor(host: Host, dsh: DshPage) {
    this.#host = host
    this.#dsh = dsh
    host.isConnected.subscribe(() => host.isConnected.get() && this.#followReconnection())
  }

  async preview(target: Target, choices = DEFAULTS, problem?: Problem): Promise<void> {
    this.state.set({ ...choices, target, stage: 'planning' })
    const wasConnected = this.#host.isConnected.get()
    const reply = await this.#plan(target)
    const state = this.state.get()
    if (state?.target !== target || state.stage !== 'planning') return
    // The refusal may be from before the connection came back.
    if (!reply.ok && !wasConnected && this.#host.isConnected.get()) return this.preview(target, state, problem)
    if (!reply.ok) return this.state.set({ ...state, stage: 'refused', problem: reply.refusal })
    const plan = reply.value
    // This dialog shows no choice where only one is left, so the user could not choose again.
    const reach = plan.reaches.find((each) => each === state.reach)
    this.state.set({
      ...state,
      stage: 'preview',
      plan,
      seen: plan,
      reach,
      ticks: startingTicks(plan, state.ticks, state.seen),
      problem,
    })
  }

  /** Starts from an edit that was never sent, or else the whole prompt, of which a plan has only the start. */
  async editPrompt(target: TurnTarget): Promise<void> {
    const key = `${target.session}.${target.turn}`
    const reply = await this.#host.call('prompts', target)
    const state = this.state.get()
    if (state?.target !== target) return
    const original = reply.ok ? reply.value.find(({ turn }) => turn === target.turn)?.prompt : undefined
    this.state.set({ ...state, edit: { key, text: recall(key) ?? original ?? '' } })
  }

  choose(change: Partial<Choices>): void {
    const state = this.state.get()
    if (state?.stage !== 'preview') return
    if (change.edit) remember(change.edit.key, change.edit.text || undefined)
    this.state.set({ ...state, ...change })
  }

  async confirm(): Promise<void> {
    const state = this.state.get()
    if (state?.stage !== 'preview') return
    const { target, plan, ticks, edit } = state
    const { reach, stopsAgents } = forecastFor(state)
    const prompt = promptToSend(state)
    this.state.set({ ...state, stage: 'applying', problem: undefined })
    const [excluded, outside, included] = [new Set(ticks.exclude), new Set(ticks.outside), new Set(ticks.include)]
    const indexes = (matches: (path: string) => boolean): number[] =>
      plan.items.flatMap(({ path }, index) => (matches(path) ? index : []))
    const reply = await this.#host.call('apply', {
      plan: plan.id,
      unticked: indexes((path) => isWithin(path, excluded)),
      outside: indexes((path) => outside.has(path)),
      include: indexes((path) => included.has(path)),
      scope: reach ?? 'both',
      onlySession: ticks.onlySession ?? false,
      replace: ticks.replace,
      stopAgents: stopsAgents,
      prompt,
    })
    if (!reply.ok) {
      const problem = reply.refusal
      const failed = { ...state, problem }
      if (isUnanswered(failed)) return this.state.set(failed)
      const next = problem.code === 'cut-short' ? await this.#remainderOf(target) : target
      // What is left of a rewind holds only what was chosen, and marks nothing as the session's.
      return this.preview(
        next,
        {
          ...state,
          askedToStop: state.askedToStop || stopsAgents,
          ticks: { ...ticks, onlySession: next === target ? ticks.onlySession : false },
        },
        problem,
      )
    }
    const result = reply.value
    const unsent = prompt === result.sent ? undefined : prompt
    if (edit && prompt && !unsent) remember(edit.key, undefined)
    let opened = true
    if (result.open) await this.#dsh.open(result.open).catch(() => (opened = false))
    const staysOpen = !opened || unsent || hasNews(plan, result) || isRecovery(target)
    this.state.set(result.open && !staysOpen ? null : { ...state, stage: 'done', result, opened, unsent })
  }

  close(): void {
    const state = this.state.get()
    if (state?.stage === 'applying') return
    // Cancel abandons an edit. One that was confirmed and could not be sent is kept.
    if (state?.edit && state.stage !== 'done') remember(state.edit.key, undefined)
    this.state.set(null)
  }

  /** A refusal may no longer hold, and an app that has restarted knows none of its earlier plans. */
  #followReconnection(): void {
    const state = this.state.get()
    if (state?.stage === 'refused') void this.preview(state.target, state)
    else if (state?.stage === 'preview' && !isUnanswered(state)) void this.preview(state.target, state, state.problem)
  }

  #plan(target: Target): Promise<PageReply<Plan>> {
    const host = this.#host
    if (isRecovery(target)) return host.call('recover', target)
    if ('turn' in target) return host.call('plan', { ...target, offers: true })
    if ('revert' in target)
      return host.call('plan', { session: target.session, turn: target.revert, revert: true, offers: true })
    return 'undo' in target ? host.call('undo', target) : host.call('restore', { ...target, offers: true })
  }

  /** A rewind that got under way is finished, since starting it again would make a second branch. */
  async #remainderOf(target: Target): Promise<Target> {
    if (!('turn' in target)) return target
    await this.#host.call('connect', {})
    const reply = await this.#host.call('interrupted', {})
    const begun = (reply.ok ? reply.value : []).find(
      ({ rewound }) => rewound?.session === target.session && rewound.turn === target.turn,
    )
    return begun ? { restore: begun.id, action: 'finish', kind: begun.kind } : target
  }
}
