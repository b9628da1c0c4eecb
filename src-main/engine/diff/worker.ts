import { parentPort } from 'node:worker_threads'
import { type Job, jobs } from './jobs.ts'

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)

// One job at a time, so a reply needs no id. A throw ends the thread and reaches the caller as its error.
parentPort?.on('message', ({ name, before, after, options, passMs }: Job) => {
  parentPort?.postMessage(jobs[name](asBuffer(before), asBuffer(after), options as never, passMs))
})
