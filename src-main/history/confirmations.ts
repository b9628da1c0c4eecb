import { randomBytes } from 'node:crypto'

export const CONFIRMATION_LIFE_MS = 5 * 60_000

/** What a preview gives the user to say yes with. */
export interface Confirmation {
  readonly id: string
  readonly expiresAt: number
}

export const newConfirmation = (): Confirmation => ({
  id: randomBytes(9).toString('hex'),
  expiresAt: Date.now() + CONFIRMATION_LIFE_MS,
})

/** Previewed work that can be confirmed once. */
export class Confirmations<Work> {
  readonly #waiting = new Map<string, { readonly work: Work; readonly expiresAt: number }>()

  offer(work: Work): Confirmation {
    const { id, expiresAt } = newConfirmation()
    this.#waiting.set(id, { work, expiresAt })
    setTimeout(() => this.#waiting.delete(id), CONFIRMATION_LIFE_MS).unref()
    return { id, expiresAt }
  }

  /** Undefined once it is used or has expired. It goes by the clock, since timers stand still while a computer sleeps. */
  take(id: string): Work | undefined {
    const offered = this.#waiting.get(id)
    this.#waiting.delete(id)
    return offered && Date.now() < offered.expiresAt ? offered.work : undefined
  }
}
