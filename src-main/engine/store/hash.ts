import { createHash } from 'node:crypto'

const HASH_BYTES = 32

export const hashOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex')

export const splitHashes = (chunks: Buffer): string[] =>
  Array.from({ length: chunks.length / HASH_BYTES }, (_, index) =>
    chunks.toString('hex', index * HASH_BYTES, (index + 1) * HASH_BYTES),
  )
