import { join } from 'node:path'
import pLimit from 'p-limit'
import { type FileHandle, fs, syncFolder } from '../disk/disk.ts'
import type { Reader } from './database.ts'

/** Small enough that compacting one is quick and needs little free space. */
const PACK_BYTES = 32 * 1024 * 1024

export interface FramePlace {
  readonly pack: number
  readonly offset: number
  readonly length: number
}

interface OpenPack {
  readonly id: number
  readonly handle: FileHandle
  size: number
  isSynced: boolean
}

/** The append-only files that hold all content. Bytes that the index does not name are garbage. */
export class Packs {
  readonly folder: string
  readonly #index: Reader
  readonly #queue = pLimit(1)
  /** A failed sync may have dropped pages, and a second try would report success. */
  readonly #failed = new Map<number, unknown>()
  #open: OpenPack | undefined
  #lastId: number | undefined

  constructor(folder: string, index: Reader) {
    this.folder = folder
    this.#index = index
  }

  fileOf(id: number): string {
    return join(this.folder, `${String(id).padStart(8, '0')}.pack`)
  }

  async list(): Promise<number[]> {
    const names = await fs.promises.readdir(this.folder)
    return names.filter((name) => /^\d+\.pack$/.test(name)).map((name) => Number.parseInt(name))
  }

  append(frame: Uint8Array): Promise<FramePlace> {
    return this.#queue(async () => {
      if (this.#open && this.#open.size >= PACK_BYTES) await this.#seal()
      const pack = (this.#open ??= await this.#openForAppend())
      const offset = pack.size
      pack.isSynced = false
      try {
        for (let done = 0; done < frame.length;) {
          done += (await pack.handle.write(frame, done, frame.length - done, offset + done)).bytesWritten
        }
      } catch (error) {
        // Half a frame would use up what little room a full disk has.
        await pack.handle.truncate(offset)
        throw error
      }
      pack.size += frame.length
      return { pack: pack.id, offset, length: frame.length }
    })
  }

  /** Resolves once all that was appended to `packs` is on disk. */
  sync(packs: ReadonlySet<number>): Promise<void> {
    return this.#queue(async () => {
      for (const id of packs) if (this.#failed.has(id)) throw this.#failed.get(id)
      if (this.#open && packs.has(this.#open.id)) await this.#sync(this.#open)
    })
  }

  async read({ pack, offset, length }: FramePlace): Promise<Buffer> {
    const handle = await fs.promises.open(this.fileOf(pack), 'r')
    try {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, offset)
      return buffer.subarray(0, bytesRead)
    } finally {
      await handle.close()
    }
  }

  /** No pack that exists now is appended to again, and none of their ids is used again. */
  seal(): Promise<void> {
    return this.#queue(async () => {
      await this.#seal()
      this.#lastId = Math.max(this.#lastId ?? 0, (await this.#newest()).id)
    })
  }

  close(): Promise<void> {
    return this.#queue(async () => {
      await this.#open?.handle.close()
      this.#open = undefined
    })
  }

  async #sync(pack: OpenPack): Promise<void> {
    if (pack.isSynced) return
    try {
      await pack.handle.datasync()
      pack.isSynced = true
    } catch (error) {
      this.#failed.set(pack.id, error)
      this.#open = undefined
      await pack.handle.close()
      throw error
    }
  }

  async #seal(): Promise<void> {
    const pack = this.#open
    if (!pack) return
    await this.#sync(pack)
    this.#open = undefined
    await pack.handle.close()
  }

  /** One that is missing or cut short counts as full, so that putting back its backup overwrites nothing newer. */
  async #newest(): Promise<{ id: number; size: number }> {
    const named = await this.#index.get<{ id: number; end: number }>(
      'SELECT pack AS id, frame_offset + frame_length AS end FROM objects ORDER BY 1 DESC, 2 DESC LIMIT 1',
    )
    const id = Math.max(named?.id ?? 0, ...(await this.list()))
    const size = fs.statSync(this.fileOf(id), { throwIfNoEntry: false })?.size ?? Infinity
    return { id, size: id === named?.id && size < named.end ? Infinity : size }
  }

  /** A process's first append continues the newest pack, so that short commands do not leave a file each. */
  async #openForAppend(): Promise<OpenPack> {
    const { id: newest, size } =
      this.#lastId === undefined ? await this.#newest() : { id: this.#lastId, size: Infinity }
    const continues = size < PACK_BYTES
    const id = continues ? newest : newest + 1
    this.#lastId = id
    const handle = await fs.promises.open(this.fileOf(id), continues ? 'r+' : 'wx', 0o600)
    // Also for a continued pack: the process that made it may have died before this sync.
    await syncFolder(this.folder)
    return { id, handle, size: continues ? size : 0, isSynced: true }
  }
}
