// A repository's refs and their logs, as its copy holds them. No object is read.
import type { PathState } from '../../contract/files.ts'
import type { LostRef } from '../../contract/repositories.ts'
import { bytesToName } from '../disk/names.ts'
import type { ContentReader } from '../store/content.ts'
import type { RepositoryCopy } from './copies.ts'

export interface Refs {
  /** By full name. */
  readonly tips: ReadonlyMap<string, string>
  /** Oldest first. */
  readonly stashes: readonly { readonly tip: string; readonly message: string }[]
  /** Every object that a ref or a line of a reflog names. */
  readonly named: ReadonlySet<string>
  readonly hasAllLogs: boolean
  readonly head: string | undefined
  /** The full name of the branch that HEAD is on, which need not exist. */
  readonly branch: string | undefined
  /** By commit: some of its ancestors, as far as the reflogs tell. */
  readonly ancestors: ReadonlyMap<string, readonly string[]>
  /** By the full name of their ref, each oldest first. */
  readonly logs: ReadonlyMap<string, readonly LogEntry[]>
}

export interface LogEntry {
  readonly old: string
  readonly tip: string
  /** In seconds. */
  readonly time: number
  readonly message: string
}

const OBJECT = /\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b/g

export const parseLog = (text: string): LogEntry[] =>
  [...text.matchAll(/^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) (?:(?!\t).){0,1000}? (\d+) [+-]\d+(?:\t(.*))?$/gm)].map(
    ([, old, tip, time, message = '']) => ({
      old: old!,
      tip: tip!,
      time: Number(time),
      message,
    }),
  )

/** Undefined where they cannot be read, as with reftable. */
export async function readRefs(content: ContentReader, { files }: RepositoryCopy): Promise<Refs | undefined> {
  if (files.has('reftable')) return undefined
  const wanted = [...files].filter(
    ([path, { kind }]) =>
      kind !== 'folder' &&
      /^(?:HEAD$|packed-refs$|(?:refs|logs)(?:\/|$)|worktrees\/[^/]+\/(?:HEAD$|logs\/))/.test(path),
  )
  const unknown = wanted.flatMap(([path, { kind }]) => (kind === 'unknown' ? path : []))
  // A reflog may quote a forgotten text. Only the stash's is needed to tell what is lost.
  if (unknown.some((path) => !/(?:^|\/)logs\/(?:HEAD$|refs\/(?:heads|remotes)\/)/.test(path))) return undefined
  const texts = new Map(
    await Promise.all(
      wanted.map(
        async ([path, state]) =>
          [path, state.kind === 'file' ? bytesToName(await content.read(state.hash)) : ''] as const,
      ),
    ),
  )
  const tips = new Map(
    [...(texts.get('packed-refs') ?? '').matchAll(/^([0-9a-f]+) (refs\/.+?)\r?$/gm)].map(([, tip, name]) => [
      name!,
      tip!,
    ]),
  )
  for (const [path, text] of texts)
    if (path.startsWith('refs/') && /^[0-9a-f]{40,64}\s*$/.test(text)) tips.set(path, text.trim())

  const logs = new Map(
    [...texts].flatMap(([path, text]) =>
      path.startsWith('logs/') ? [[path.slice('logs/'.length), parseLog(text)]] : [],
    ),
  )
  const logged = logs.get('refs/stash') ?? []
  const newest = tips.get('refs/stash')
  const head = texts.get('HEAD')?.trim()
  const branch = head?.startsWith('ref: ') ? head.slice('ref: '.length) : undefined
  // A packed ref that a loose one overrides names nothing.
  const others = [...texts].flatMap(([path, text]) => (path === 'packed-refs' ? [] : (text.match(OBJECT) ?? [])))
  return {
    tips,
    logs,
    stashes: newest === undefined ? [] : logged.length > 0 ? logged : [{ tip: newest, message: '' }],
    named: new Set([...tips.values(), ...others]),
    hasAllLogs: unknown.length === 0,
    head: branch === undefined ? head : tips.get(branch),
    branch,
    ancestors: ancestorsIn([...logs].flatMap(([ref, log]) => (ref.startsWith('refs/heads/') ? log : []))),
  }
}

/** What git logs when the new tip builds on the old one. */
const BUILDS_ON =
  /^(?:commit(?: \((?:merge|cherry-pick)\))?|cherry-pick|revert|am):|^(?:merge|pull|fetch)\b.*: (?:fast-forward$|merge made by)/i

function ancestorsIn(entries: readonly LogEntry[]): Map<string, string[]> {
  const ancestors = new Map<string, string[]>()
  const parents = new Map<string, string>()
  for (const { old, tip, message } of entries) {
    const base = message.startsWith('commit (amend):') ? parents.get(old) : BUILDS_ON.test(message) ? old : undefined
    if (base === undefined) continue
    ancestors.set(tip, [...(ancestors.get(tip) ?? []), base])
    parents.set(tip, base)
  }
  return ancestors
}

function buildsOn({ ancestors }: Refs, tip: string, old: string): boolean {
  const reached = new Set([tip])
  for (const commit of reached) for (const ancestor of ancestors.get(commit) ?? []) reached.add(ancestor)
  return reached.has(old)
}

/** The branches that have only gained commits. */
export const advancedBranches = (then: Refs, now: Refs): string[] =>
  [...then.tips].flatMap(([ref, old]) => {
    const tip = now.tips.get(ref) ?? old
    return ref.startsWith('refs/heads/') && tip !== old && buildsOn(now, tip, old) ? shortNameOf(ref) : []
  })

export const shortNameOf = (ref: string): string => ref.replace(/^refs\/(?:heads|tags)\//, '')

/** A name without slashes cannot clash with another as a file does with a folder. */
export const spareNameOf = ({ kind, name }: Pick<LostRef, 'kind' | 'name'>): string =>
  kind === 'stash' ? 'stash' : name.replaceAll('/', '-')

/** Whether it has been added back under a spare name. */
const isAddedBack = (ref: LostRef, spares: readonly (readonly [name: string, tip: string])[]): boolean =>
  spares.some(([name, tip]) => tip === ref.tip && [name, name.replace(/-\d+$/, '')].includes(spareNameOf(ref)))

/** Stashes come last, and oldest first. */
export function lostRefs(then: Refs, now: Refs): LostRef[] {
  const advanced = new Set(advancedBranches(then, now))
  const refs = [...then.tips].flatMap(([ref, tip]): LostRef[] => {
    const [, folder, name] = /^refs\/(heads|tags)\/(.+)$/.exec(ref) ?? []
    if (name === undefined || now.tips.get(ref) === tip || (folder === 'heads' && advanced.has(name))) return []
    return [
      {
        kind: folder === 'heads' ? 'branch' : 'tag',
        name,
        tip,
        fate: now.tips.has(ref) ? 'moved' : 'gone',
        isUnnamed: now.hasAllLogs && !now.named.has(tip),
      },
    ]
  })
  const kept = new Set(now.stashes.map(({ tip }) => tip))
  const stashes = then.stashes
    .filter(({ tip }) => !kept.has(tip))
    .map(({ tip, message }): LostRef => ({
      kind: 'stash',
      name: message,
      tip,
      fate: 'gone',
      isUnnamed: now.hasAllLogs && !now.named.has(tip),
    }))
  const spares = [...now.tips].flatMap(([ref, tip]) => {
    const name = /^refs\/(?:heads|tags)\/turnback[/-](.+)$/.exec(ref)?.[1]
    return name === undefined ? [] : [[spareNameOf({ kind: 'branch', name }), tip] as const]
  })
  return [...refs, ...stashes].filter((ref) => !isAddedBack(ref, spares))
}

/** Whether a commit that HEAD's branch is or was at can be nowhere, as after `rm -r .git/objects/*`. A pack might hold any. */
export function lacksCommits({ files }: RepositoryCopy, { head, branch = '', logs }: Refs): boolean {
  const mayHoldAny = ([path, { kind }]: [string, PathState]): boolean =>
    /^objects(?:\/|$)/.test(path) && (kind === 'link' || /\.pack$|\/alternates$/.test(path))
  const commits = head === undefined ? [] : [head, ...(logs.get(branch) ?? []).map(({ tip }) => tip)]
  return (
    commits.some((id) => /[^0]/.test(id) && !files.has(`objects/${id.slice(0, 2)}/${id.slice(2)}`)) &&
    ![...files].some(mayHoldAny)
  )
}
