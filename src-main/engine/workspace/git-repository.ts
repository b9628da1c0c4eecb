import { dirname, join, resolve } from 'node:path'
import { namesByFolder, type NamesByFolder } from '../../contract/paths.ts'
import {
  absoluteOf,
  canonicalIfOpen,
  fs,
  listNames,
  orNothing,
  type Stats,
  toDisk,
  workspacePathOf,
} from '../disk/disk.ts'
import { bytesToName } from '../disk/names.ts'
import { matchesStamp, type Stamp, trustedStamp } from '../disk/stamp.ts'
import { parseGitIndex } from './git-index.ts'

/** For a file that names a folder, a ref or a commit. */
const MAX_LINE_BYTES = 64 * 1024

/** An agent may have put anything there. So this neither waits on a pipe nor reads a device, which may have no end. */
function readBytes(file: string, maxBytes = Infinity): Buffer {
  const descriptor = fs.openSync(toDisk(file), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
  try {
    const stats = fs.fstatSync(descriptor)
    if (!stats.isFile() || stats.size > maxBytes) throw new Error(`${file} is not as git writes it.`)
    return fs.readFileSync(descriptor)
  } finally {
    fs.closeSync(descriptor)
  }
}
const readText = (file: string, maxBytes = MAX_LINE_BYTES): string | undefined =>
  orNothing(() => bytesToName(readBytes(file, maxBytes)).trim())

export const saysSha256 = (config: string): boolean => /objectformat\s*=\s*sha256/i.test(config)

/**
 * Reads what git tracks straight from its files, so git need not be installed. It is only a hint, so a repository
 * that an agent has wrecked reads as empty and fails no capture.
 */
export class GitRepository {
  readonly #top: string
  readonly #root: string
  #indexStamp: Stamp | null = null
  #stampWhenAsked: Stamp | 'no index' | null = null
  #tracked: NamesByFolder = new Map()

  /** `top` holds the `.git`. Paths are given relative to the workspace `root`. */
  constructor(top: string, root: string) {
    this.#top = top
    this.#root = root
  }

  /** The repository that the workspace is in, which may begin above it. */
  static topAround(root: string): string | undefined {
    for (let folder = root; ; folder = dirname(folder)) {
      if (fs.existsSync(toDisk(join(folder, '.git')))) return folder
      if (dirname(folder) === folder) return undefined
    }
  }

  /** Since this was last asked. `tracked` may have read a change since, but for only some of the paths. */
  hasIndexChanged(): boolean {
    const [before, askedAt] = [this.#stampWhenAsked, Date.now()]
    const stats = this.#indexStats()
    this.#stampWhenAsked = stats ? trustedStamp(stats, askedAt) : 'no index'
    return before === 'no index' ? stats !== undefined : !stats || !matchesStamp(before, stats)
  }

  tracked(): NamesByFolder {
    const { own, common } = this.folders()
    const readAt = Date.now()
    const stats = this.#indexStats()
    if (stats && matchesStamp(this.#indexStamp, stats)) return this.#tracked
    const hashBytes = saysSha256(readText(join(common, 'config'), Infinity) ?? '') ? 32 : 20
    // A split index keeps most entries in a shared file. An outdated one only adds paths.
    const files = orNothing(() => listNames(toDisk(own)))?.filter(
      (name) => name === 'index' || name.startsWith('sharedindex.'),
    )
    const paths = (files ?? []).flatMap(
      (name) => orNothing(() => parseGitIndex(readBytes(join(own, name)), hashBytes)) ?? [],
    )
    this.#indexStamp = stats ? trustedStamp(stats, readAt) : null
    this.#tracked = namesByFolder(this.#inWorkspace(paths))
    return this.#tracked
  }

  /** The commit that HEAD is at. */
  head(): string | null {
    const { own, common } = this.folders()
    const head = readText(join(own, 'HEAD'))
    const ref = head?.match(/^ref: (refs\/.+)$/)?.[1]
    const packed = (): string | undefined =>
      readText(join(common, 'packed-refs'), Infinity)
        ?.split('\n')
        .find((line) => line.endsWith(` ${ref}`))
    const file = ref ? join(common, ref) : join(own, 'HEAD')
    // The commit is shown, so a link or a `..` must not pass off another file, such as a key, as a ref.
    if (!/[\\/](?:HEAD$|refs[\\/])/.test(canonicalIfOpen(file))) return null
    const line = ref ? (readText(file) ?? packed()) : head
    return line?.match(/^[0-9a-f]{40,64}/)?.[0] ?? null
  }

  /** The folder that holds its refs and objects, as a path of the workspace or one outside it. */
  place(): string {
    return workspacePathOf(this.#root, this.folders().common)
  }

  #indexStats(): Stats | undefined {
    return orNothing(() => fs.statSync(toDisk(join(this.folders().own, 'index'))))
  }

  /** Where its HEAD is, and where its objects are. In a worktree or submodule `.git` is a file that leads there. */
  folders(): { own: string; common: string } {
    const dotGit = join(this.#top, '.git')
    const isFile = orNothing(() => fs.statSync(toDisk(dotGit)).isFile())
    const own = isFile ? resolve(this.#top, readText(dotGit)?.replace(/^gitdir: /, '') ?? '.git') : dotGit
    const commonFile = join(own, 'commondir')
    return { own, common: fs.existsSync(toDisk(commonFile)) ? resolve(own, readText(commonFile) ?? '.') : own }
  }

  #inWorkspace(paths: string[]): string[] {
    if (this.#top === this.#root) return paths
    if (this.#top.length > this.#root.length) {
      const prefix = workspacePathOf(this.#root, this.#top)
      return paths.map((path) => `${prefix}/${path}`)
    }
    const prefix = `${workspacePathOf(this.#top, this.#root)}/`
    return paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length))
  }
}

/** By git's own test: `objects`, `refs` and a `HEAD` that names a ref or a commit. */
export const isGitDirectory = (root: string, path: string, names: readonly string[]): boolean =>
  names.length < 1000 &&
  ['HEAD', 'objects', 'refs'].every((name) => names.includes(name)) &&
  /^(?:ref: refs\/|[0-9a-f]{40})/.test(readText(join(absoluteOf(root, path), 'HEAD')) ?? '')

/** What stands for a git directory in a worktree or submodule. */
export const isGitFile = (root: string, path: string): boolean =>
  readText(absoluteOf(root, path))?.startsWith('gitdir: ') === true

const GIT_NAMES = ['HEAD', 'objects', 'refs', 'packed-refs', 'index', 'config', 'description', 'hooks', 'info', 'logs']

/** Also true of a git directory that has lost a part, and that git no longer takes for one. */
export const looksLikeGitDirectory = (names: readonly string[]): boolean =>
  ['HEAD', 'objects', 'refs'].some((name) => names.includes(name)) &&
  GIT_NAMES.filter((name) => names.includes(name)).length >= GIT_NAMES.length / 2
