import { spawn } from 'node:child_process'
import { homedir } from 'node:os'
import type { PairingFile } from '../../../src-main/contract/dsh.ts'

/** How long a launched app gets to publish its link before it counts as failed. */
const START_MS = 30_000
/** A launch also ends at once when another one won the store, and that one needs a moment to publish. */
const RIVAL_MS = 1500
const FIRST_PAUSE_MS = 2000
const LONGEST_PAUSE_MS = 120_000
/** The app outlives DSH, and has no use for its credentials or for the flags of its runtime. */
const NOT_INHERITED = /KEY|TOKEN|SECRET|PASSWORD|^NODE_OPTIONS$|^ELECTRON_RUN_AS_NODE$/i

/** Starts the app in the background, less and less often while it fails to come up. */
export class Launcher {
  #attempt: { givesUpAt: number } | undefined
  #failures = 0

  /** Returns whether the app is on its way, and so worth waiting for. */
  start({ launch }: PairingFile): boolean {
    if (this.#attempt) {
      const since = Date.now() - this.#attempt.givesUpAt
      if (since < 0) return true
      if (since < Math.min(FIRST_PAUSE_MS * 2 ** this.#failures, LONGEST_PAUSE_MS)) return false
      this.#failures++
    }
    const attempt = (this.#attempt = { givesUpAt: Date.now() + START_MS })
    const giveUpIn = (ms: number): void => {
      attempt.givesUpAt = Math.min(attempt.givesUpAt, Date.now() + ms)
    }
    const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name))
    const env = { ...Object.fromEntries(inherited), ...launch?.env }
    try {
      spawn(launch.command, launch.args, { cwd: homedir(), env, detached: true, stdio: 'ignore', windowsHide: true })
        .on('error', () => giveUpIn(0))
        .on('exit', () => giveUpIn(RIVAL_MS))
        .unref()
      return true
    } catch {
      giveUpIn(0)
      return false
    }
  }

  succeeded(): void {
    this.#attempt = undefined
    this.#failures = 0
  }
}
