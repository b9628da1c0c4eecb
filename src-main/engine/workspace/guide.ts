import { isOutside } from '../../contract/paths.ts'
import type { Stats } from '../disk/disk.ts'
import { namesByFolder, type NamesByFolder } from './git-repository.ts'
import type { ScanRequest } from './walk.ts'
import { Watcher } from './watcher.ts'

const NO_NAMES: ReadonlySet<string> = new Set()

/** Tells a walk where it need not look, and remembers what no event would announce. */
export class Guide {
  readonly #root: string
  #watcher: Watcher | undefined
  #wantedBefore = 0
  /** Undefined for a full walk. */
  #names: NamesByFolder | undefined
  #previous: Pick<ScanRequest, 'forced' | 'unlimited'> = { forced: [], unlimited: [] }
  #volatile = new Set<string>()
  #wasVolatile = new Set<string>()
  readonly #indexed = new Set<string>()
  /** A file has gained a hard link. Its other names may be anywhere, and have had no event. */
  needsFullWalk = false

  constructor(root: string) {
    this.#root = root
  }

  async prepare(request: ScanRequest, root: Stats | undefined, hasIndexChanged: () => boolean): Promise<void> {
    const { barrierFolder, forced, unlimited, reread, isQuick } = request
    if (barrierFolder === null || this.#watcher?.isBroken) {
      this.#watcher?.close()
      if (barrierFolder === null) [this.#watcher, this.#wantedBefore] = [undefined, 0]
    } else if (isQuick && ++this.#wantedBefore === 2) {
      // Not at the first scan: `turnback snap` makes only one, and the first turn after a start should not pay for it.
      this.#watcher = Watcher.start(this.#root, barrierFolder)
    }
    const touched = this.#watcher?.isBroken === false ? await this.#watcher.takeTouched(root) : undefined

    const [wasForced, isForced] = [new Set(this.#previous.forced), new Set(forced)]
    this.#names =
      touched && isQuick
        ? namesByFolder(
            [
              ...touched,
              ...this.#volatile,
              ...(this.#indexed.size > 0 && hasIndexChanged() ? this.#indexed : []),
              ...forced.filter((path) => !wasForced.has(path)),
              ...this.#previous.forced.filter((path) => !isForced.has(path)),
              ...this.#previous.unlimited,
              ...unlimited,
              ...reread,
            ].filter((path) => !isOutside(path)),
          )
        : undefined
    if (!this.#names) this.#indexed.clear()
    this.#previous = { forced, unlimited }
    this.#wasVolatile = this.#volatile
    this.#volatile = new Set()
    this.needsFullWalk = false
  }

  widen(): void {
    this.#names = undefined
  }

  /** Call it before listing a folder. Gives the only names in it that may have changed, or undefined for all. */
  enter(folder: string, stats: Stats): ReadonlySet<string> | undefined {
    const watch = this.#watcher?.watch(folder, stats)
    if (watch === 'failed') this.keepInView(folder)
    return watch === 'kept' && this.#names ? (this.#names.get(folder) ?? NO_NAMES) : undefined
  }

  /** The next walk looks at it, event or not. */
  keepInView(path: string): void {
    if (this.#watcher) this.#volatile.add(path)
  }

  /** A write through another name raises no event here. */
  noteHardLinks(path: string): void {
    this.keepInView(path)
    this.needsFullWalk ||= this.#names !== undefined && !this.#wasVolatile.has(path)
  }

  /** What git tracks decides how it is covered. */
  noteIndexed(path: string): void {
    if (this.#watcher) this.#indexed.add(path)
  }
}
