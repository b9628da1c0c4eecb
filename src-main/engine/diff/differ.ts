import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { type Encoding, type EncodingChoice, type FileDiff, MAX_BYTES_DIFFED_AT_ONCE } from '../../contract/diff.ts'
import type { Change, FileState, LineCounts, PathState } from '../../contract/files.ts'
import { Refused } from '../../contract/refusal.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import { nameToBytes } from '../disk/names.ts'
import type { PlacedHunk } from './conflict-hunks.ts'
import type { NotMergeable } from './exact-text.ts'
import { Lane } from './lane.ts'
import {
  COUNTED_AT_ONCE,
  MAX_IMAGE_BYTES,
  MAX_PATCH_CHARS,
  MAX_TEXT_BYTES,
  READ_AHEAD_BYTES,
  REMEMBERED_COUNTS,
} from './limits.ts'
import type { KeptLines } from './line-table.ts'
import type { Descent, Lineage } from './lineage.ts'
import type { HunkPlace, Merged } from './merge.ts'
import { omissionNote, patchEntries, type PatchSide } from './patch-entries.ts'
import type { NotText, PlainLines } from './plain-lines.ts'

export interface ContentSource {
  read(hash: string): Promise<Buffer>
  sizeOf(hash: string): Promise<number>
}

type Content = Pick<FileState, 'hash' | 'size'>

const NO_LINES: LineCounts = { added: 0, removed: 0 }

const fileIn = (state: PathState | undefined): FileState | null => (state?.kind === 'file' ? state : null)

/** Compares stored contents off the main thread. */
export class Differ {
  readonly #content: ContentSource
  /** Someone is waiting for each of these, so they never queue behind counts and patches. */
  readonly #interactive: Lane
  readonly #bulk: Lane
  /** Takes every other part of a long lineage. */
  readonly #second: Lane
  readonly #counts = new LRUCache<string, LineCounts>({ max: REMEMBERED_COUNTS })
  readonly #likenesses = new LRUCache<string, number>({ max: REMEMBERED_COUNTS })
  readonly #sketches = new LRUCache<string, readonly number[]>({ max: REMEMBERED_COUNTS })

  constructor(workerUrl: URL, content: ContentSource) {
    this.#content = content
    this.#interactive = new Lane(workerUrl)
    this.#bulk = new Lane(workerUrl)
    this.#second = new Lane(workerUrl)
  }

  async diff({ before, after, as, ...options }: Parsed<'diff'>): Promise<FileDiff> {
    const [old, current] = await Promise.all([this.#contentOf(before), this.#contentOf(after)])
    const sizes = { beforeSize: old?.size ?? null, afterSize: current?.size ?? null }
    const limit = as === 'bytes' ? MAX_IMAGE_BYTES : MAX_TEXT_BYTES
    if (Math.max(sizes.beforeSize ?? 0, sizes.afterSize ?? 0) > limit) return { kind: 'too-large', ...sizes }
    if (as === 'bytes') return { kind: 'bytes', before: await this.#base64(before), after: await this.#base64(after) }
    const result = await this.#interactive.run('diff', options, await this.#loader(old, current))
    return typeof result === 'string' ? { kind: result, ...sizes } : result
  }

  /** Several small diffs. Large ones together would take more memory than any one may. */
  async diffEach(pairs: readonly Parsed<'diff'>[]): Promise<FileDiff[]> {
    const contents = await Promise.all(
      pairs.flatMap(({ before, after }) => [before, after].map((hash) => this.#contentOf(hash))),
    )
    if (pairs.length > 1 && contents.reduce((sum, content) => sum + (content?.size ?? 0), 0) > MAX_BYTES_DIFFED_AT_ONCE)
      throw new Refused('too-large', 'These files are too large to compare in one request, so ask for each by itself.')
    return Promise.all(pairs.map((pair) => this.diff(pair)))
  }

  async plainLines({ hash, size }: FileState, encoding?: Encoding): Promise<PlainLines | NotText> {
    if (size > MAX_TEXT_BYTES) return 'too-large'
    return this.#interactive.run('lines', encoding, () => Promise.all([this.#read(null), this.#read(hash)]))
  }

  /** Which lines of `after` were already in `before`. */
  async keptLines(before: FileState, after: FileState, encoding?: Encoding): Promise<KeptLines | NotText> {
    if (Math.max(before.size, after.size) > MAX_TEXT_BYTES) return 'too-large'
    return this.#interactive.run('kept', encoding, () => Promise.all([this.#read(before.hash), this.#read(after.hash)]))
  }

  /** Compares the first versions of each lineage with their elders: as many as it gets to in a moment. */
  async descents(lineages: readonly Lineage[]): Promise<Descent[][]> {
    const load = await this.#loader(null, null)
    return Promise.all(
      lineages.map((lineage, index) => (index % 2 ? this.#second : this.#interactive).run('lineage', lineage, load)),
    )
  }

  /** Lines of text files only. A few files at a time, so that a small turn takes turns with a huge one. */
  async countLines(changes: readonly Change[]): Promise<LineCounts> {
    const total = { ...NO_LINES }
    for (let start = 0; start < changes.length; start += COUNTED_AT_ONCE) {
      const group = changes.slice(start, start + COUNTED_AT_ONCE)
      for (const { added, removed } of await Promise.all(group.map((change) => this.#count(change)))) {
        total.added += added
        total.removed += removed
      }
    }
    return total
  }

  async countEach(pairs: Parsed<'diff/counts'>['pairs']): Promise<LineCounts[]> {
    return pLimit(COUNTED_AT_ONCE).map(pairs, async ({ before, after }) =>
      this.#countContents(await this.#contentOf(before), await this.#contentOf(after)),
    )
  }

  /** A unified diff in git's format. Changes that the format cannot hold are named in comments at its top. */
  async patch(changes: readonly Change[], readAs?: EncodingChoice): Promise<string> {
    let notes = ''
    let sections = ''
    for (const change of changes) {
      const entries = patchEntries(change)
      if (typeof entries === 'string') {
        notes += omissionNote(change.path, entries)
        continue
      }
      for (const entry of entries) {
        const [before, after] = [fileIn(entry.before?.state), fileIn(entry.after?.state)]
        // A file that only moved or changed mode needs no content, however large it is.
        const [old, current] = before && before.hash === after?.hash ? [null, null] : [entry.before, entry.after]
        const size = (fileIn(old?.state)?.size ?? 0) + (fileIn(current?.state)?.size ?? 0)
        if (sections.length + size > MAX_PATCH_CHARS) {
          const message = `The patch would be over ${MAX_PATCH_CHARS / 2 ** 20} MiB; compare two closer snapshots.`
          throw new Refused('too-large', message, [change.path])
        }
        sections += await this.#bulk.run('patch', { ...entry, readAs }, () =>
          Promise.all([this.#blob(old), this.#blob(current)]),
        )
      }
    }
    return notes + sections
  }

  /** Makes in `current` the change that leads from `base` to `older`. */
  async merge(
    current: string,
    base: string,
    older: string | Uint8Array,
    encoding?: Encoding,
  ): Promise<Merged | NotMergeable> {
    const options = { older: typeof older === 'string' ? await this.#read(older) : older, encoding }
    return this.#interactive.run('merge', options, () => this.#readPair(current, base))
  }

  /** `after` with one hunk as `before` has it. Null where the ranges are not whole lines. */
  withHunk(before: string | null, after: string | null, place: HunkPlace): Promise<Uint8Array | NotMergeable | null> {
    return this.#interactive.run('hunk', place, () => this.#readPair(before, after))
  }

  conflictHunks(kept: string, reverted: string): Promise<PlacedHunk[]> {
    return this.#interactive.run('conflicts', null, () => this.#readPair(kept, reverted))
  }

  async likeness(first: FileState, second: FileState): Promise<number> {
    const key = `${first.hash} ${second.hash}`
    const likeness =
      this.#likenesses.get(key) ?? (await this.#interactive.run('likeness', null, await this.#loader(first, second)))
    this.#likenesses.set(key, likeness)
    return likeness
  }

  /** By hash, the lines that stand for each content. */
  async sketches(files: readonly FileState[]): Promise<Map<string, readonly number[]>> {
    const found = new Map(files.map(({ hash }) => [hash, this.#sketches.get(hash) ?? []]))
    const unread = [...found.keys()].filter((hash) => !this.#sketches.has(hash))
    for (let start = 0; start < unread.length; start += COUNTED_AT_ONCE) {
      const hashes = unread.slice(start, start + COUNTED_AT_ONCE)
      // A view would take the whole of its frame to the worker.
      const contents = await Promise.all(hashes.map(async (hash) => new Uint8Array(await this.#read(hash))))
      const sketches = await this.#interactive.run('sketches', contents, await this.#loader(null, null))
      for (const [at, hash] of hashes.entries()) {
        found.set(hash, sketches[at]!)
        this.#sketches.set(hash, sketches[at])
      }
    }
    return found
  }

  async close(): Promise<void> {
    await Promise.all([this.#interactive.close(), this.#bulk.close(), this.#second.close()])
  }

  async #count(change: Change): Promise<LineCounts> {
    if (change.before.kind === 'unknown' || change.after.kind === 'unknown') return NO_LINES
    const [before, after] = [fileIn(change.before), fileIn(change.after)]
    return this.#countContents(before, after)
  }

  async #countContents(before: Content | null, after: Content | null): Promise<LineCounts> {
    if (before?.hash === after?.hash || Math.max(before?.size ?? 0, after?.size ?? 0) > MAX_TEXT_BYTES) return NO_LINES
    const key = `${before?.hash} ${after?.hash}`
    const known = this.#counts.get(key)
    if (known) return known
    const counts = await this.#bulk.run('count', null, await this.#loader(before, after))
    this.#counts.set(key, counts)
    return counts
  }

  /** Small contents are read at once, so that those asked for together cost one query. */
  async #loader(first: Content | null, second: Content | null): Promise<() => Promise<[Buffer, Buffer]>> {
    const load = (): Promise<[Buffer, Buffer]> => Promise.all([this.#read(first?.hash), this.#read(second?.hash)])
    const early = (first?.size ?? 0) + (second?.size ?? 0) <= READ_AHEAD_BYTES ? await load() : undefined
    return async () => early ?? load()
  }

  async #contentOf(hash: string | null): Promise<Content | null> {
    return hash === null ? null : { hash, size: await this.#content.sizeOf(hash) }
  }

  async #base64(hash: string | null): Promise<string | null> {
    return hash === null ? null : (await this.#content.read(hash)).toString('base64')
  }

  #readPair(first: string | null, second: string | null): Promise<[Buffer, Buffer]> {
    return Promise.all([this.#read(first), this.#read(second)])
  }

  async #read(hash: string | null | undefined): Promise<Buffer> {
    return hash ? this.#content.read(hash) : Buffer.alloc(0)
  }

  /** To git, a link's content is its target. */
  async #blob(side: PatchSide | null): Promise<Buffer> {
    return side?.state.kind === 'link' ? nameToBytes(side.state.target) : this.#read(side?.state.hash)
  }
}
