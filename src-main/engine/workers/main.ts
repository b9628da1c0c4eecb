// The entry of every engine worker. A workspace's own worker keeps its scanner; pool workers only read and stat files.
import { parentPort } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { Refused, type Reply } from '../../contract/refusal.ts'
import type { Frame } from '../store/frame.ts'
import type { ChunkList } from '../store/frame-builder.ts'
import type { VersionRow } from '../store/version-row.ts'
import type { ScanRequest } from '../workspace/scan-request.ts'
import { type ScanOutcome, Scanner } from '../workspace/scanner.ts'
import { joinRound, type StatRound } from '../workspace/stat-table.ts'
import { type Readers, readInBatches } from './batches.ts'
import { readFiles, type ReadJob, type ReadResult } from './read-files.ts'

/** What a worker may ask of the main thread. `scanId` names the scan that it is for. */
export interface HostCalls {
  claim(scanId: number, hashes: readonly string[]): Promise<string[]>
  add(scanId: number, frames: readonly Frame[], lists: readonly ChunkList[]): Promise<void>
  report(scanId: number, done: number, total: number): Promise<void>
  readInPool(scanId: number, root: string, batch: readonly ReadJob[]): Promise<ReadResult[]>
  shareRound(round: StatRound): Promise<void>
}

let workspace: { root: string; scanner: Scanner }

const readHere = (scanId: number, root: string, batch: readonly ReadJob[]): Promise<ReadResult[]> =>
  readFiles(root, batch, {
    claim: (hashes) => host.claim(scanId, hashes),
    add: (frames, lists) => host.add(scanId, frames, lists),
  })

const calls = {
  open(root: string): void {
    workspace = { root, scanner: new Scanner(root, (round) => void host.shareRound(round)) }
  },
  load: (rowsJson: string): void => workspace.scanner.tree.load(JSON.parse(rowsJson) as VersionRow[]),
  async scan(scanId: number, request: ScanRequest): Promise<Reply<ScanOutcome>> {
    const { root, scanner } = workspace
    const readers: Readers = {
      here: (batch) => readHere(scanId, root, batch),
      inPool: (batch) => host.readInPool(scanId, root, batch),
      onProgress: (done, total) => void host.report(scanId, done, total),
    }
    try {
      return { ok: true, value: await scanner.scan(request, (jobs, onRead) => readInBatches(jobs, onRead, readers)) }
    } catch (error) {
      if (error instanceof Refused) return { ok: false, refusal: error.refusal }
      throw error
    }
  },
  takeChanges: (): ScanOutcome['changes'] => workspace.scanner.tree.takeChanges(),
  countFiles: (paths: readonly string[]): number =>
    paths.reduce((count, path) => count + workspace.scanner.tree.countFiles(path), 0),
  joinRound,
  readFiles: readHere,
}

export type WorkerCalls = typeof calls

const host: HostCalls = createBirpc<HostCalls, WorkerCalls>(calls, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => void parentPort?.on('message', listener),
  timeout: -1,
})
