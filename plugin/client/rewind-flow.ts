import { isOutside } from '../../src-main/contract/paths.ts'
import type { Plan, RestoreResult, Selection } from '../../src-main/contract/plan.ts'
import type { Problem, Recovery } from '../host/page-contract.ts'
import { cell } from './cell.ts'
import type { DshPage } from './dsh.ts'
import type { Host } from './host.ts'

interface TurnTarget {
  readonly session: string
  readonly turn: number
}

export type Target = TurnTarget | Recovery

export const isRecovery = (target: Target): target is Recovery => 'restore' in target

export interface Preview {
  readonly stage: 'preview' | 'applying'
  readonly plan: Plan
  /** The paths whose box the user changed. They are kept when the plan is made again. */
  readonly flipped: ReadonlySet<string>
  /** Why the last confirmation did not go through. */
  readonly problem?: Problem
}

export type RewindState = { readonly target: Target } & (
  | { readonly stage: 'planning' }
  | { readonly stage: 'refused'; readonly problem: Problem }
  | Preview
  /** A rewind shows it only if a path failed or its branch did not open. A recovery always does. */
  | { readonly stage: 'done'; readonly result: RestoreResult; readonly opened: boolean }
)

/** A path in the workspace is ticked to begin with, and one outside it is not. */
export function selectionOf({ flipped }: Pick<Preview, 'flipped'>): Selection {
  const paths = [...flipped]
  return { exclude: paths.filter((path) => !isOutside(path)), outside: paths.filter(isOutside) }
}

/** One rewind, or the recovery of an interrupted restore, from the click to the open session. */
export class RewindFlow {
  readonly state = cell<RewindState | null>(null)
  readonly #host: Host
  readonly #dsh: DshPage

  constructor(host: Host, dsh: DshPage) {
    this.#host = host
    this.#dsh = dsh
  }

  async preview(target: Target, earlier?: Pick<Preview, 'flipped' | 'problem'>): Promise<void> {
    const planning = { target, stage: 'planning' } as const
    this.state.set(planning)
    const reply = await (isRecovery(target) ? this.#host.call('recover', target) : this.#host.call('plan', target))
    if (this.state.get() !== planning) return
    this.state.set(
      reply.ok
        ? { target, stage: 'preview', plan: reply.value, flipped: new Set(), ...earlier }
        : { target, stage: 'refused', problem: reply.refusal },
    )
  }

  flip(path: string): void {
    const state = this.state.get()
    if (state?.stage !== 'preview') return
    const flipped = new Set(state.flipped)
    if (!flipped.delete(path)) flipped.add(path)
    this.state.set({ ...state, flipped })
  }

  async confirm(): Promise<void> {
    const state = this.state.get()
    if (state?.stage !== 'preview') return
    const { target, plan, flipped } = state
    this.state.set({ ...state, stage: 'applying', problem: undefined })
    const indexes = (outside: boolean): number[] =>
      plan.items.flatMap(({ path }, index) => (flipped.has(path) && isOutside(path) === outside ? [index] : []))
    const reply = await this.#host.call('apply', { plan: plan.id, unticked: indexes(false), outside: indexes(true) })
    if (!reply.ok) {
      const problem = reply.refusal
      // The rewind may have happened. Confirming the same plan again fetches its result and writes nothing twice.
      if (problem.code === 'dsh-unreachable') return this.state.set({ ...state, problem })
      return this.preview(problem.code === 'cut-short' ? await this.#remainderOf(target) : target, { flipped, problem })
    }
    const result = reply.value
    let opened = true
    if (result.open) await this.#dsh.open(result.open).catch(() => (opened = false))
    const speaksForItself = opened && result.failed.length === 0 && !isRecovery(target)
    this.state.set(speaksForItself ? null : { target, stage: 'done', result, opened })
  }

  close(): void {
    if (this.state.get()?.stage !== 'applying') this.state.set(null)
  }

  /** A rewind that got under way is finished, since starting it again would make a second branch. */
  async #remainderOf(target: Target): Promise<Target> {
    if (isRecovery(target)) return target
    await this.#host.call('connect', {})
    const reply = await this.#host.call('interrupted', {})
    const begun = (reply.ok ? reply.value : []).find(
      ({ rewound }) => rewound?.session === target.session && rewound.turn === target.turn,
    )
    return begun ? { restore: begun.id, action: 'finish' } : target
  }
}
