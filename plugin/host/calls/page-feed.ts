import { randomUUID } from 'node:crypto'
import type { Opening } from '../page-contract.ts'

const POLL_MS = 25_000
/** A page that is opened later than this should not jump to a session that the user has forgotten about. */
const OPENING_MS = 5 * 60_000

/** Lets DSH's pages wait for news, since the host cannot call a page. */
export class PageFeed {
  revision = randomUUID()
  readonly #waiting = new Set<() => void>()
  #opening: { readonly request: Opening; readonly expiresAt: number } | undefined

  readonly changed = (): void => {
    this.revision = randomUUID()
    for (const wake of this.#waiting) wake()
  }

  changeAfter(revision: string | undefined, gone: AbortSignal | undefined): Promise<void> {
    if (revision !== this.revision) return Promise.resolve()
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer)
        gone?.removeEventListener('abort', wake)
        this.#waiting.delete(wake)
        resolve()
      }
      const timer = setTimeout(wake, POLL_MS).unref()
      gone?.addEventListener('abort', wake)
      this.#waiting.add(wake)
    })
  }

  offer(request: Opening): void {
    this.#opening = { request, expiresAt: Date.now() + OPENING_MS }
    this.changed()
  }

  opening(): Opening | null {
    return this.#opening && this.#opening.expiresAt > Date.now() ? this.#opening.request : null
  }

  /** Only one page gets it, so that other tabs stay where they are. */
  takeOpening(): Opening | null {
    const request = this.opening()
    this.#opening = undefined
    return request
  }
}
