import { parentPort } from 'node:worker_threads'
import { type Batch, searchBatch } from './batch.ts'

// One batch at a time, so a reply needs no id. A throw ends the thread and reaches the caller as its error.
parentPort?.on('message', (batch: Batch) => parentPort?.postMessage(searchBatch(batch)))
