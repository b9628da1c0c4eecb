// The entry of every engine worker. A workspace's own worker keeps its scanner; pool workers only read and stat files.
import { parentPort } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { Refused, type Reply } from '../../contract/refusal.ts'
import type { Frame } from '../store/frame.ts'
import type { ChunkList } from '../store/frame-builder.ts'
import { type ScanOutcome, type ScanRequest, Scanner } from '../workspace/scanner.ts'
import { joinRound, type StatRound } from '../workspace/stat-table.ts'
import { readFiles, type ReadJob, type ReadResult } from './read-files.ts'

/** What a worker may ask of the main thread. `intake` names a capture. */
export interface HostCalls {
  claim(intake: number, hashes: readonly string[]): Promise<string[]>
  add(intake: number, frames: readonly Frame[], lists: readonly ChunkList[]): Promise<void>
  shareRound(round: StatRound): Promise<void>
}

let scanner: Scanner

const calls = {
  load(root: string, rowsJson: string): void {
    scanner = new Scanner(root, rowsJson, (round) => void host.shareRound(round))
  },
  async walk(request: ScanRequest): Promise<Reply<ReadJob[]>> {
    try {
      return { ok: true, value: await scanner.walk(request) }
    } catch (error) {
      if (error instanceof Refused) return { ok: false, refusal: error.refusal }
      throw error
    }
  },
  finish: (results: readonly ReadResult[]): ScanOutcome => scanner.finish(results),
  joinRound,
  countFiles: (paths: readonly string[]): number => scanner.countFiles(paths),
  readFiles: (intake: number, root: string, jobs: readonly ReadJob[]): Promise<ReadResult[]> =>
    readFiles(root, jobs, {
      claim: (hashes) => host.claim(intake, hashes),
      add: (frames, lists) => host.add(intake, frames, lists),
    }),
}

export type WorkerCalls = typeof calls

const host: HostCalls = createBirpc<HostCalls, WorkerCalls>(calls, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => void parentPort?.on('message', listener),
  timeout: -1,
})
