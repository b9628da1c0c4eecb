import { bytesToName } from '../disk/names.ts'

const HEADER_BYTES = 12
const STAT_BYTES = 40
const EXTENDED_FLAG = 0x4000

/** The paths in a git index of version 2, 3 or 4, as gitformat-index(5) lays it out. Throws on any other bytes. */
export function parseGitIndex(index: Buffer, hashBytes: number): string[] {
  const version = index.readUInt32BE(4)
  if (index.toString('latin1', 0, 4) !== 'DIRC' || version < 2 || version > 4) throw new Error('not a git index')
  const paths: string[] = []
  let at = HEADER_BYTES
  let previous: Buffer = Buffer.alloc(0)
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const entry = at
    at += STAT_BYTES + hashBytes
    at += index.readUInt16BE(at) & EXTENDED_FLAG ? 4 : 2
    let dropped = previous.length
    if (version === 4) {
      // How much of the previous path to drop, in git's offset varint.
      let byte = index.readUInt8(at++)
      for (dropped = byte & 0x7f; byte & 0x80; dropped = ((dropped + 1) << 7) | (byte & 0x7f))
        byte = index.readUInt8(at++)
    }
    const end = index.indexOf(0, at)
    if (end < 0) throw new Error('git index is cut short')
    const tail = index.subarray(at, end)
    previous =
      dropped === previous.length ? tail : Buffer.concat([previous.subarray(0, previous.length - dropped), tail])
    at = version === 4 ? end + 1 : entry + ((end - entry + 8) & ~7)
    if (previous.length > 0) paths.push(bytesToName(previous))
  }
  return paths
}
