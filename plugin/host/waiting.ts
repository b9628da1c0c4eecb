/** Waits for `work` to settle, but no longer than `signal` allows. It never rejects, and leaves `work` running. */
export function settledOrAborted(work: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      signal?.removeEventListener('abort', done)
      resolve()
    }
    work.then(done, done)
    if (signal?.aborted) done()
    else signal?.addEventListener('abort', done)
  })
}

/** Work that nobody awaits. One unhandled rejection would end DSH's process, so all of it goes through here. */
export class Background {
  readonly #running = new Set<Promise<void>>()
  readonly #report: (error: unknown) => void

  constructor(report: (error: unknown) => void) {
    this.#report = report
  }

  run(work: Promise<unknown>): Promise<void> {
    const tracked: Promise<void> = work.then(() => {}, this.#report).finally(() => this.#running.delete(tracked))
    this.#running.add(tracked)
    return tracked
  }

  start(work: Promise<unknown>): void {
    void this.run(work)
  }

  async finish(signal: AbortSignal): Promise<void> {
    while (this.#running.size > 0 && !signal.aborted) await settledOrAborted(Promise.all(this.#running), signal)
  }
}
