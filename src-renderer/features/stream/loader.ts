import { createStore } from 'zustand'
import {
  type Encoding,
  type FileDiff,
  MAX_BYTES_DIFFED_AT_ONCE,
  MAX_DIFFS_AT_ONCE,
  type TextDiff,
} from '../../../src-main/contract/diff.ts'
import type { Change } from '../../../src-main/contract/files.ts'
import type { Input } from '../../../src-main/contract/routes/index.ts'
import { call } from '../../api/client.ts'
import { type Pane, unifiedPane } from '../diff/editor/panes.ts'
import { sidesOf } from '../diff/notices.ts'

/** A browser opens six connections, and the rest of the window needs some. */
const AT_ONCE = 3

export interface Request {
  readonly change: Change
  readonly as: 'text' | 'bytes'
  /** What the user picked for the later side, and for the earlier one. */
  readonly encoding: Encoding | undefined
  readonly beforeEncoding: Encoding | undefined
  readonly ignoreWhitespace: boolean
}

export interface Loaded extends Request {
  readonly diff?: FileDiff
  readonly error?: unknown
  /** Where there are lines to show. */
  readonly text?: { readonly diff: TextDiff; readonly pane: Pane }
}

function inputOf({ change, as, encoding, beforeEncoding, ignoreWhitespace }: Request): Input<'diff'> {
  const { before, after } = sidesOf(change)
  return {
    before: before?.hash ?? null,
    after: after?.hash ?? null,
    as,
    encoding: encoding ?? 'auto',
    beforeEncoding: beforeEncoding ?? 'auto',
    ignoreWhitespace,
  }
}

const answers = (loaded: Loaded | undefined, request: Request): boolean =>
  loaded !== undefined && JSON.stringify(inputOf(loaded)) === JSON.stringify(inputOf(request))

async function load(group: readonly Request[]): Promise<Loaded[]> {
  try {
    const { diffs } = await call('diff/many', { pairs: group.map(inputOf) })
    return diffs.map((diff, at) => {
      const text = diff.kind === 'text' && diff.hunks.length > 0 ? { diff, pane: unifiedPane(diff) } : undefined
      return { ...group[at]!, diff, text }
    })
  } catch (error) {
    if (group.length === 1) return [{ ...group[0]!, error }]
    // A file that cannot be read must not hide the others.
    return (await Promise.all(group.map((request) => load([request])))).flat()
  }
}

/** Fetches the diffs that are wanted, a few at a time. A file's old diff stays until its new one has come. */
export class Loader {
  /** By path. It changes at most once a frame. */
  readonly store = createStore<{ readonly loaded: ReadonlyMap<string, Loaded> }>(() => ({ loaded: new Map() }))
  readonly #loaded = new Map<string, Loaded>()
  readonly #fetching = new Set<string>()
  #wanted: readonly Request[] = []
  #underWay = 0
  /** `done`: the store has changed in this frame. `due`: more has come since. */
  #publishing: 'done' | 'due' | undefined

  /** The most urgent first. Whatever was wanted before, and has only scrolled past, is never asked for. */
  want(requests: readonly Request[]): void {
    this.#wanted = requests
    this.#fetchMore()
  }

  retry(path: string): void {
    this.#loaded.delete(path)
    this.#publish()
  }

  #fetchMore(): void {
    while (this.#underWay < AT_ONCE) {
      const group = this.#nextGroup()
      if (group.length === 0) return
      void this.#fetch(group)
    }
  }

  /** Small files go together. A large one goes alone, so that none waits for it. */
  #nextGroup(): Request[] {
    const group: Request[] = []
    let bytes = 0
    for (const request of this.#wanted) {
      const { path } = request.change
      if (this.#fetching.has(path) || answers(this.#loaded.get(path), request)) continue
      const { before, after } = sidesOf(request.change)
      bytes += (before?.size ?? 0) + (after?.size ?? 0)
      if (group.length === MAX_DIFFS_AT_ONCE || (group.length > 0 && bytes > MAX_BYTES_DIFFED_AT_ONCE)) break
      this.#fetching.add(path)
      group.push(request)
    }
    return group
  }

  async #fetch(group: readonly Request[]): Promise<void> {
    this.#underWay++
    for (const loaded of await load(group)) {
      this.#loaded.set(loaded.change.path, loaded)
      this.#fetching.delete(loaded.change.path)
    }
    this.#underWay--
    this.#publish()
    this.#fetchMore()
  }

  #publish(): void {
    if (this.#publishing) return void (this.#publishing = 'due')
    this.#publishing = 'done'
    this.store.setState({ loaded: new Map(this.#loaded) })
    requestAnimationFrame(() => {
      const isDue = this.#publishing === 'due'
      this.#publishing = undefined
      if (isDue) this.#publish()
    })
  }
}
