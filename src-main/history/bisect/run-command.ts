import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import { type BisectRun, KEPT_OUTPUT_CHARS } from '../../contract/bisect.ts'
import { isWindows } from '../../engine/disk/disk.ts'
import { killTree } from './kill-tree.ts'

/** A daemon that got away may keep the pipes open for ever. */
const LAST_OUTPUT_MS = 1000

export interface CommandRun {
  readonly command: string
  readonly folder: string
  readonly environment: NodeJS.ProcessEnv
  readonly timeoutSeconds: number
  readonly signal: AbortSignal
  /** Gets all the output that is kept so far. */
  readonly onOutput: (output: string) => void
}

/** Runs a shell line, and then kills whatever it left running. */
export async function runCommand(run: CommandRun): Promise<Omit<BisectRun, 'snapshot'>> {
  const startedAt = Date.now()
  const child = spawn(run.command, {
    shell: true,
    cwd: run.folder,
    env: run.environment,
    stdio: ['ignore', 'pipe', 'pipe'],
    // A session of its own, so that no group of its processes is ever one of ours.
    detached: !isWindows,
    windowsHide: true,
  })
  let tail = ''
  let timedOut = false
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      tail = (tail + text).slice(-KEPT_OUTPUT_CHARS)
      run.onOutput(stripVTControlCharacters(tail))
    })
  }
  const closed = new Promise((resolve) => child.once('close', resolve))
  const kill = (): void => {
    if (child.pid) killTree(child.pid, child.exitCode !== null || child.signalCode !== null)
  }
  const timer = setTimeout(() => {
    timedOut = true
    kill()
  }, run.timeoutSeconds * 1000)
  run.signal.addEventListener('abort', kill)
  try {
    await once(child, 'exit')
  } finally {
    clearTimeout(timer)
    run.signal.removeEventListener('abort', kill)
    kill()
  }
  const ms = Date.now() - startedAt
  await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })])
  for (const stream of [child.stdout, child.stderr]) stream.destroy()
  const { exitCode } = child
  const verdict = exitCode === 0 && !timedOut ? 'good' : 'bad'
  return { verdict, exitCode, timedOut, ms, output: stripVTControlCharacters(tail) }
}
