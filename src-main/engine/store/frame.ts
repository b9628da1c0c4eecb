import { promisify } from 'node:util'
import { brotliCompressSync, brotliDecompress, constants } from 'node:zlib'

// A frame is one codec byte, then the bytes of its objects, back to back, compressed together.
const RAW = 0
const BROTLI = 1

/** Small files compress far better together, and reading one back still costs under a millisecond. */
export const FRAME_BYTES = 256 * 1024

export interface FramedObject {
  readonly hash: string
  readonly size: number
}

export interface Frame {
  readonly bytes: Uint8Array
  /** In the order of their bytes. */
  readonly objects: readonly FramedObject[]
}

export function encodeFrame(plain: Buffer, quality: number): Buffer {
  const packed = brotliCompressSync(plain, {
    chunkSize: 128 * 1024,
    params: { [constants.BROTLI_PARAM_QUALITY]: quality, [constants.BROTLI_PARAM_SIZE_HINT]: plain.length },
  })
  return packed.length < plain.length
    ? Buffer.concat([Buffer.of(BROTLI), packed])
    : Buffer.concat([Buffer.of(RAW), plain])
}

/** Far above any frame that is written, so damaged bytes cannot unpack into all of memory. */
const MAX_PLAIN_BYTES = 64 * 1024 * 1024

export async function decodeFrame(frame: Buffer): Promise<Buffer> {
  if (frame[0] === RAW) return frame.subarray(1)
  if (frame[0] !== BROTLI) throw new Error('unknown frame codec')
  return promisify(brotliDecompress)(frame.subarray(1), {
    chunkSize: 2 * FRAME_BYTES,
    maxOutputLength: MAX_PLAIN_BYTES,
  })
}
