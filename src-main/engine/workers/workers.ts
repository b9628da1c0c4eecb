import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { type BirpcReturn, createBirpc } from 'birpc'
import pLimit from 'p-limit'
import type { Intake } from '../store/intake.ts'
import type { StatRound } from '../workspace/stat-table.ts'
import type { HostCalls, WorkerCalls } from './main.ts'
import type { ReadJob, ReadResult } from './read-files.ts'

const POOL_SIZE = Math.min(Math.max(availableParallelism(), 2), 4)
const POOL_IDLE_MS = 3000
/** Where there is no watcher, every step of a turn needs the pool. */
const POOL_IDLE_AFTER_STATS_MS = 120_000
const BATCH_FILES = 400
const BATCH_BYTES = 4 * 1024 * 1024

export class EngineWorker {
  readonly calls: BirpcReturn<WorkerCalls, HostCalls>
  readonly #thread: Worker
  /** Batches under way. */
  load = 0

  constructor(url: URL, host: HostCalls) {
    // A small young generation frees the buffers of files already stored soon after.
    const thread = new Worker(url, { resourceLimits: { maxYoungGenerationSizeMb: 8 } })
    this.#thread = thread
    this.calls = createBirpc<WorkerCalls, HostCalls>(host, {
      post: (message) => thread.postMessage(message),
      on: (listener) => void thread.on('message', listener),
      timeout: -1,
    })
    thread.once('error', (error) => this.calls.$close(error))
    thread.once('exit', () => this.calls.$close())
  }

  get isAlive(): boolean {
    return !this.calls.$closed
  }

  async stop(): Promise<void> {
    await this.#thread.terminate()
  }
}

export interface ReadOptions {
  readonly root: string
  readonly intake: Intake
  /** Already running, so it takes a job too small to be worth starting the pool. */
  readonly nearby: EngineWorker
  readonly onProgress: (done: number) => void
}

/** Starts engine workers, and shares a pool of them for bulk reading. */
export class Workers {
  readonly #url: URL
  readonly #intakes = new Map<number, Intake>()
  #lastIntake = 0
  #pool: EngineWorker[] = []
  #idleTimer: NodeJS.Timeout | undefined

  constructor(url: URL) {
    this.#url = url
  }

  start(): EngineWorker {
    const intakeOf = (id: number): Intake => this.#intakes.get(id) as Intake
    return new EngineWorker(this.#url, {
      claim: (id, hashes) => intakeOf(id).claim(hashes),
      add: (id, frames, lists) => intakeOf(id).add(frames, lists),
      shareRound: async (round) => this.#shareRound(round),
    })
  }

  async read(jobs: readonly ReadJob[], { root, intake, nearby, onProgress }: ReadOptions): Promise<ReadResult[]> {
    const id = ++this.#lastIntake
    const batches = batchesOf(jobs)
    // Two batches for each worker: one runs while the other waits for the store. Other captures get in between.
    const limit = pLimit(2 * POOL_SIZE)
    let done = 0
    let failure: unknown
    const readBatch = async (batch: ReadJob[]): Promise<ReadResult[]> => {
      if (failure) return []
      const worker = batches.length === 1 ? nearby : this.#leastBusy()
      worker.load++
      try {
        const results = await worker.calls.readFiles(id, root, batch)
        if (batches.length > 1) onProgress((done += batch.length))
        return results
      } catch (error) {
        failure ??= intake.failure ?? error
        return []
      } finally {
        worker.load--
      }
    }

    this.#intakes.set(id, intake)
    const results = await limit.map(batches, readBatch)
    this.#intakes.delete(id)
    if (batches.length > 1) this.#keepPoolFor(POOL_IDLE_MS)
    if (failure) throw failure
    return results.flat()
  }

  async close(): Promise<void> {
    clearTimeout(this.#idleTimer)
    await Promise.all(this.#pool.splice(0).map((worker) => worker.stop()))
  }

  /** The round needs no answer, and is complete without any of them. */
  #shareRound(round: StatRound): void {
    this.#pool = this.#pool.filter((worker) => worker.isAlive)
    while (this.#pool.length < POOL_SIZE - 1) this.#pool.push(this.start())
    for (const worker of this.#pool.slice(0, POOL_SIZE - 1)) worker.calls.joinRound(round).catch(() => {})
    this.#keepPoolFor(POOL_IDLE_AFTER_STATS_MS)
  }

  #keepPoolFor(ms: number): void {
    clearTimeout(this.#idleTimer)
    const closeIfIdle = (): void => (this.#intakes.size > 0 ? this.#keepPoolFor(POOL_IDLE_MS) : void this.close())
    this.#idleTimer = setTimeout(closeIfIdle, ms).unref()
  }

  #leastBusy(): EngineWorker {
    this.#pool = this.#pool.filter((worker) => worker.isAlive).sort((a, b) => a.load - b.load)
    const [idlest] = this.#pool
    if (idlest && (idlest.load === 0 || this.#pool.length >= POOL_SIZE)) return idlest
    const started = this.start()
    this.#pool.push(started)
    return started
  }
}

function batchesOf(jobs: readonly ReadJob[]): ReadJob[][] {
  const batches: ReadJob[][] = []
  let batch: ReadJob[] = []
  let bytes = Infinity
  for (const job of jobs) {
    if (bytes >= BATCH_BYTES || batch.length >= BATCH_FILES) {
      batches.push((batch = []))
      bytes = 0
    }
    batch.push(job)
    bytes += job.size
  }
  return batches
}
