// The files of a git directory: from its copy in the store, or from the disk, where they are only ever read.
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { fs, listUnsorted, orNothing, READ_FLAGS, toDisk } from '../disk/disk.ts'
import type { ContentReader } from '../store/content.ts'
import type { Reader } from '../store/database.ts'
import { openRanges, type ReadRange } from '../store/ranges.ts'
import type { RepositoryCopy } from './copies.ts'

export interface GitFiles {
  /** The paths of the packs' indexes. */
  readonly indexes: readonly string[]
  /** For a file that is missing, either this or the first read fails. */
  readonly open: (path: string) => Promise<ReadRange>
}

const PACK_INDEX = /^objects\/pack\/.+\.idx$/
const MAX_PACK_FILES = 10_000
const PAGE_BYTES = 32 * 1024
const PAGES_KEPT = 256
/** Some ten thousand commands. */
const MAX_LOG_BYTES = 2 * 1024 * 1024

export const filesOfCopy = (reader: Reader, content: ContentReader, { files }: RepositoryCopy): GitFiles => ({
  indexes: [...files].flatMap(([path, { kind }]) => (kind === 'file' && PACK_INDEX.test(path) ? path : [])),
  async open(path) {
    const state = files.get(path)
    if (state?.kind !== 'file') throw new Error(`The copy lacks ${path}.`)
    return openRanges(reader, content, state.hash)
  },
})

/** A negative `start` counts from the end. An agent may have put anything there, so only a plain file is read. */
async function readPart(file: string, start: number, length: number): Promise<Buffer> {
  const handle = await fs.promises.open(toDisk(file), READ_FLAGS)
  try {
    const stats = await handle.stat()
    if (!stats.isFile()) throw new Error(`${file} is no plain file.`)
    const from = start < 0 ? Math.max(stats.size + start, 0) : start
    const bytes = Buffer.alloc(Math.max(Math.min(length, stats.size - from), 0))
    return bytes.subarray(0, (await handle.read(bytes, 0, bytes.length, from)).bytesRead)
  } finally {
    await handle.close()
  }
}

/** No file stays open, since on Windows that would keep git from removing a pack. */
export function filesOnDisk(folder: string): GitFiles {
  const names = orNothing(() => listUnsorted(toDisk(join(folder, 'objects', 'pack')), MAX_PACK_FILES)) ?? []
  const pages = new LRUCache<string, Promise<Buffer>>({ max: PAGES_KEPT })
  async function read(path: string, start: number, length: number): Promise<Buffer> {
    const inside = start % PAGE_BYTES
    if (inside + length > PAGE_BYTES) return readPart(join(folder, path), start, length)
    const key = `${path}:${start - inside}`
    const page = pages.get(key) ?? readPart(join(folder, path), start - inside, PAGE_BYTES)
    pages.set(key, page)
    return (await page).subarray(inside, inside + length)
  }
  return {
    indexes: names.map((name) => `objects/pack/${name}`).filter((path) => PACK_INDEX.test(path)),
    open: async (path) => (start, length) => read(path, start, length),
  }
}

/** The end of HEAD's reflog, which may begin inside a line. It is empty where there is none to read. */
export const logOnDisk = (folder: string): Promise<string> =>
  readPart(join(folder, 'logs', 'HEAD'), -MAX_LOG_BYTES, MAX_LOG_BYTES).then(String, () => '')
