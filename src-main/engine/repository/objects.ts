// Reads commits and trees from a repository's files, as gitformat-pack(5) lays them out. Git libraries load each pack
// whole, and a pack may be larger than the app may grow.
import { inflateSync } from 'node:zlib'
import { LRUCache } from 'lru-cache'
import { bytesToName } from '../disk/names.ts'
import type { ReadRange } from '../store/ranges.ts'
import type { GitFiles } from './git-files.ts'

export interface TreeItem {
  /** In octal, as git writes it. */
  readonly mode: string
  readonly id: string
}

const MAX_OBJECT_BYTES = 16 * 1024 * 1024
/** Git's own limit. */
const MAX_DELTA_DEPTH = 4095
const [OFFSET_DELTA, REF_DELTA] = [6, 7]
/** In an index of version 2. */
const [FAN_OUT_AT, IDS_AT] = [8, 8 + 256 * 4]
const IS_LARGE_OFFSET = 0x80000000

const inflate = (bytes: Buffer): Buffer => inflateSync(bytes, { maxOutputLength: MAX_OBJECT_BYTES })

/** Throws on an object that is missing, and on bytes that git would not have written. */
export class GitObjects {
  readonly #indexes: readonly string[]
  readonly #files: LRUCache<string, ReadRange>
  readonly #unpacked = new LRUCache<string, Buffer>({
    maxSize: MAX_OBJECT_BYTES,
    sizeCalculation: ({ length }) => length + 1,
  })

  constructor({ indexes, open }: GitFiles) {
    this.#indexes = indexes
    this.#files = new LRUCache({ max: 128, fetchMethod: (path) => open(path) })
  }

  async commit(id: string): Promise<{ tree: string; parents: string[] }> {
    const [header = ''] = (await this.#read(id, 0)).toString('latin1').split('\n\n', 1)
    const [tree, ...parents] = [...header.matchAll(/^(?:tree|parent) ([0-9a-f]+)$/gm)].map(([, each]) => each!)
    if (tree === undefined) throw new Error(`${id} is no commit.`)
    return { tree, parents }
  }

  /** By name. */
  async tree(id: string): Promise<Map<string, TreeItem>> {
    const bytes = await this.#read(id, 0)
    const items = new Map<string, TreeItem>()
    for (let at = 0; at < bytes.length;) {
      const [space, end] = [bytes.indexOf(' ', at), bytes.indexOf(0, at)]
      if (space < 0 || end < space) throw new Error(`${id} is no tree.`)
      const mode = bytes.toString('latin1', at, space)
      at = end + 1 + id.length / 2
      items.set(bytesToName(bytes.subarray(space + 1, end)), { mode, id: bytes.toString('hex', end + 1, at) })
    }
    return items
  }

  async #read(id: string, depth: number): Promise<Buffer> {
    const loose = await this.#files
      .forceFetch(`objects/${id.slice(0, 2)}/${id.slice(2)}`)
      .then((read) => read(0, MAX_OBJECT_BYTES))
      .then(inflate, () => undefined)
    if (loose) return loose.subarray(loose.indexOf(0) + 1)
    for (const index of this.#indexes) {
      const offset = await offsetIn(await this.#files.forceFetch(index), Buffer.from(id, 'hex'))
      if (offset !== undefined) return this.#unpack(index.replace(/idx$/, 'pack'), offset, id.length / 2, depth)
    }
    throw new Error(`The repository lacks ${id}.`)
  }

  async #unpack(pack: string, offset: number, idBytes: number, depth: number): Promise<Buffer> {
    const known = this.#unpacked.get(`${pack}:${offset}`)
    if (known) return known
    const read = await this.#files.forceFetch(pack)
    const header = await read(offset, 64)
    let at = 0
    let byte = header.readUInt8(at++)
    const type = (byte >> 4) & 7
    let size = byte & 15
    for (let scale = 16; byte & 0x80; scale *= 128) size += ((byte = header.readUInt8(at++)) & 0x7f) * scale
    if (size > MAX_OBJECT_BYTES || depth > MAX_DELTA_DEPTH) throw new Error('The object is too large.')

    let base: Buffer | undefined
    if (type === REF_DELTA) base = await this.#read(header.toString('hex', at, (at += idBytes)), depth + 1)
    if (type === OFFSET_DELTA) {
      let back = -1
      do back = (back + 1) * 128 + ((byte = header.readUInt8(at++)) & 0x7f)
      while (byte & 0x80)
      if (back > offset) throw new Error('The pack is damaged.')
      base = await this.#unpack(pack, offset - back, idBytes, depth + 1)
    }
    // The packed length is not recorded, but deflate never adds more than this.
    const own = inflate(await read(offset + at, size + (size >> 2) + 128))
    const bytes = base ? applyDelta(base, own) : own
    this.#unpacked.set(`${pack}:${offset}`, bytes)
    return bytes
  }
}

async function offsetIn(index: ReadRange, id: Buffer): Promise<number | undefined> {
  const numberAt = async (at: number): Promise<number> => (await index(at, 4)).readUInt32BE()
  const countUpTo = async (firstByte: number): Promise<number> =>
    firstByte < 0 ? 0 : numberAt(FAN_OUT_AT + 4 * firstByte)
  for (let [low, high] = [await countUpTo(id[0]! - 1), await countUpTo(id[0]!)]; low < high;) {
    const middle = Math.floor((low + high) / 2)
    const order = id.compare(await index(IDS_AT + middle * id.length, id.length))
    if (order < 0) high = middle
    else if (order > 0) low = middle + 1
    else {
      const count = await countUpTo(255)
      const offsets = IDS_AT + count * (id.length + 4)
      const offset = await numberAt(offsets + 4 * middle)
      if (offset < IS_LARGE_OFFSET) return offset
      return Number((await index(offsets + 4 * count + 8 * (offset - IS_LARGE_OFFSET), 8)).readBigUInt64BE())
    }
  }
  return undefined
}

function applyDelta(base: Buffer, delta: Buffer): Buffer {
  let at = 0
  const nextSize = (): number => {
    let size = 0
    for (let scale = 1, byte = 0x80; byte & 0x80; scale *= 128) size += ((byte = delta.readUInt8(at++)) & 0x7f) * scale
    return size
  }
  const [baseSize, size] = [nextSize(), nextSize()]
  if (baseSize !== base.length || size > MAX_OBJECT_BYTES) throw new Error('The delta is damaged or too large.')
  /** Little-endian, with only the bytes that `present` has a bit for. */
  const sparseNumber = (present: number): number =>
    [0, 1, 2, 3].reduce((sum, place) => (present & (1 << place) ? sum + delta.readUInt8(at++) * 256 ** place : sum), 0)
  const bytes = Buffer.alloc(size)
  for (let filled = 0; filled < size;) {
    const instruction = delta.readUInt8(at++)
    if (instruction & 0x80) {
      const start = sparseNumber(instruction & 15)
      filled += base.copy(bytes, filled, start, start + (sparseNumber((instruction >> 4) & 7) || 0x10000))
    } else filled += delta.copy(bytes, filled, at, (at += instruction))
  }
  return bytes
}
