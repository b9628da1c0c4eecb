// What the window, DSH's dialog, DSH's cards and the command line say of a plan and its result.
// A phrase starts in lower case, so that it fits inside a line.
import type { AuthorLabel } from '../authors.ts'
import type { UnknownReason } from '../files.ts'
import type { Amounts, FailureReason, Reach, SkippedPath, Tally } from '../plan.ts'
import { type RestoreKind, type RestoreRecord, shownKindOf } from '../restores.ts'
import type { Effect, Mark, PlanCounts, Warning } from '../selection.ts'
import { counted } from './amounts.ts'
import { CHINESE_ROWS, ENGLISH_ROWS, type RowWords } from './plan-rows.ts'

export type Language = 'en' | 'zh'

/** A card knows only the kind of a warning. `flag` is how a typed command leaves a path out; a dialog has boxes. */
interface WarningDetails {
  readonly then?: string
  readonly now?: string
  readonly flag?: string | undefined
}

export interface PlanWords {
  readonly unknown: Readonly<Record<UnknownReason, string>>
  readonly skipped: Readonly<Record<SkippedPath['reason'], string>>
  readonly failed: Readonly<Record<FailureReason, string>>
  readonly authors: Readonly<Record<AuthorLabel, string>>
  readonly marks: Readonly<Record<Mark, string>>
  /** In their place where a path shares a narrow row with its badges. */
  readonly shortMarks: Readonly<Partial<Record<Mark, string>>>
  readonly effects: Readonly<Record<Effect, string>>
  readonly reaches: Readonly<Record<Reach, string>>
  readonly kinds: Readonly<Record<RestoreKind, string>>
  readonly onlySession: string
  readonly replace: string
  readonly agentsStopped: string
  readonly othersKept: string
  readonly undoes: (write: RestoreRecord, time: string) => string
  readonly warnings: Readonly<Record<Warning['kind'], (details: WarningDetails) => string>>
  readonly counts: (counts: PlanCounts) => string[]
  readonly written: (tally: Tally, failed: number) => string[]
  readonly rows: RowWords
}

const number = (count: number): string => count.toLocaleString('en')
const short = (commit = ''): string => commit.slice(0, 8)
const keepWith = (flag: string | undefined): string => (flag ? ` Keep a path with ${flag}.` : '')

const repositoriesOf = (count: number): string => (count === 1 ? 'Git repository' : `${count} Git repositories`)

type Phrase = (count: number) => string

/** A phrase for each amount that is not zero. */
const phrasesFor = (amounts: Amounts | undefined, restored: Phrase, deleted: Phrase): string[] => [
  ...(amounts?.restored ? [restored(amounts.restored)] : []),
  ...(amounts?.deleted ? [deleted(amounts.deleted)] : []),
]

/** Where only ignored data or a repository changes, "0 restored" would read as if nothing did. */
const orAlone = ({ restored, deleted }: Tally, sources: string[], others: string[]): string[] =>
  restored + deleted === 0 && others.length > 0 ? others : [...sources, ...others]

const ignored = (count: number): string => `${number(count)} ignored ${count === 1 ? 'file' : 'files'}`

export const ENGLISH: PlanWords = {
  rows: ENGLISH_ROWS,
  unknown: {
    internal: 'version-control or application data',
    excluded: 'excluded by an ignore file or the settings',
    'not-scanned': 'a git-ignored, dependency or cache folder',
    'over-budget': 'too large for the budget',
    pending: 'not read before the agent went on',
    dropped: 'dropped to make room in the store',
    placeholder: 'kept in the cloud, and not downloaded',
    'too-large': 'over the size limit',
    'ignored-large': 'git-ignored and over 1 MiB',
    unreadable: 'unreadable',
    locked: 'locked by another program',
    'bad-ignore-file': 'its ignore file is not readable UTF-8',
    special: 'a pipe, socket or device',
    changing: 'changed every time it was read',
    forgotten: 'it holds something that was forgotten',
    outside: 'outside the workspace',
  },
  skipped: {
    'unknown-then': 'not in the snapshot',
    'uncovered-now': 'not protected now',
    'not-empty': 'holds something that stays',
    'ignore-file': 'an ignore file is never overwritten or deleted',
    'left-out': 'left out',
    shared: 'a change stays, since another session may have made it',
    gone: 'gone, and it was not stored',
    'in-use': 'open in another program',
    'changed-meanwhile': 'it changed after the preview',
    'may-be-moved': 'it may be the only copy of something that was moved and not stored',
    unit: 'another file of its database cannot be written',
    'repository-changed': 'the repository has been used since it was brought back',
    new: 'new ignored data',
    grew: 'a log that only grew',
    'changed-elsewhere': 'changed outside this session’s turns',
    'other-workspace': 'inside another workspace',
    'head-moved': 'inside a repository that has moved to another commit',
    server: 'stop the server first',
    earlier: 'only an earlier version is stored',
  },
  failed: {
    'no-rescue': 'what is there now could not be saved first',
    blocked: 'something that must stay is in the way',
    changed: 'it changed after the preview',
    damaged: 'the stored copy is damaged',
    permission: 'permission denied',
    locked: 'another program has it locked',
    'disk-full': 'the disk is full',
    vanished: 'its folder is gone',
    'bad-name': 'this system or disk does not allow the name',
    cancelled: 'stopped before it was written',
    io: 'the disk reported an error',
  },
  authors: {
    'this-session': 'this session',
    subagent: 'subagent',
    'other-session': 'another session',
    outside: 'outside DSH',
    turnback: 'Turnback',
    uncertain: 'uncertain',
  },
  marks: {
    entangled: 'partly stays',
    outside: 'outside the workspace',
    'git-ignored': 'git-ignored',
    'pre-image': 'earliest copy',
  },
  shortMarks: { outside: 'outside' },
  effects: { recreate: 'Bring back', restore: 'Restore', delete: 'Delete' },
  reaches: { both: 'Files and conversation', files: 'Files only', conversation: 'Conversation only' },
  kinds: { restore: 'restore', rewind: 'rewind', undo: 'undo', revert: 'revert' },
  replace: 'Write over the other project',
  onlySession: 'Only this session’s changes',
  agentsStopped: 'The agents and background jobs in this folder have already been stopped.',
  othersKept: 'Changes from outside this session, or of uncertain origin, are kept. Tick them to take them back too.',
  undoes: (write, time) =>
    write.isDrop
      ? `This brings back the change that was dropped at ${time}.`
      : `This takes back the ${ENGLISH.kinds[shownKindOf(write)]} of ${time}.`,
  warnings: {
    'git-head-moved': ({ then, now }) =>
      `Git has moved ${then ? `from ${short(then)} to ${short(now)} since this snapshot` : 'to another commit'}. The files go back, but the repository does not.`,
    'different-project': () => 'This folder seems to hold a different project now. Check the list before you go on.',
    'other-project': () =>
      'Another project has taken the place of the folder that this history comes from. Going ahead would overwrite or delete its files.',
    'may-be-moved': ({ flag }) =>
      `Something that was not stored is gone. If it was only renamed, ${flag ? `leave its new name out with ${flag}` : 'untick its new name'}.`,
    'newly-excluded': () =>
      'Ignore rules keep some paths from being restored. Take the rules out of .turnbackignore or the settings to restore them.',
    'worked-elsewhere': () =>
      'Some of these turns ran in another folder, such as a worktree. The files there stay as they are.',
    'inexact-step': () =>
      'Turnback may have missed a change around this step, so the files may not come out exactly as they were. Going back to before the whole turn is exact.',
    'others-work': ({ flag }) =>
      `This takes back changes from outside this session, or of uncertain origin.${keepWith(flag)}`,
    'uncertain-work': () => 'Changes marked Uncertain may not be this session’s. Check the ticked ones.',
    'edited-since': ({ flag }) => `This also takes back edits that were made afterwards.${keepWith(flag)}`,
    'maybe-edited': ({ flag }) =>
      `Any edits that were made afterwards are taken back too, unless you ${flag ? `leave them out with ${flag}` : 'untick them'}.`,
  },
  counts: (counts) => [
    ...orAlone(
      counts,
      [`${number(counts.restored)} to restore`, `${number(counts.deleted)} to delete`],
      [
        ...phrasesFor(
          counts.repositories,
          (n) => `${repositoriesOf(n)} to bring back`,
          (n) => `${repositoriesOf(n)} to remove`,
        ),
        ...phrasesFor(
          counts.data,
          (n) => `${ignored(n)} to restore`,
          (n) => `${ignored(n)} to delete`,
        ),
      ],
    ),
    `${number(counts.unchanged)} unchanged`,
    ...(counts.foldersRemoved > 0 ? [`${counted(counts.foldersRemoved, 'empty folder')} to remove`] : []),
  ],
  written: (tally, failed) => [
    ...(failed > 0 ? [`${number(failed)} failed`] : []),
    ...orAlone(
      tally,
      [`${number(tally.restored)} restored`, `${number(tally.deleted)} deleted`],
      [
        ...phrasesFor(
          tally.repositories,
          (n) => `${repositoriesOf(n)} brought back`,
          (n) => `${repositoriesOf(n)} removed`,
        ),
        ...phrasesFor(
          tally.data,
          (n) => `${ignored(n)} restored`,
          (n) => `${ignored(n)} deleted`,
        ),
      ],
    ),
  ],
}

const CHINESE: PlanWords = {
  rows: CHINESE_ROWS,
  unknown: {
    internal: '版本控制或应用自身的数据',
    excluded: '已被忽略文件或设置排除',
    'not-scanned': '被 Git 忽略的文件夹，或依赖、缓存文件夹',
    'too-large': '超过大小上限',
    'over-budget': '超出预算',
    pending: '智能体继续工作之前未能读取',
    dropped: '为腾出存储空间已被丢弃',
    placeholder: '保存在云端，未下载',
    'ignored-large': '被 Git 忽略且超过 1 MiB',
    unreadable: '无法读取',
    locked: '被其他程序锁定',
    'bad-ignore-file': '其忽略文件不是可读的 UTF-8 文本',
    forgotten: '含有已抹除的内容',
    special: '管道、套接字或设备',
    changing: '读取期间一直在变化',
    outside: '位于工作区之外',
  },
  skipped: {
    'unknown-then': '不在快照中',
    'uncovered-now': '目前不在保护范围内',
    'not-empty': '文件夹中还有需要保留的内容',
    'ignore-file': '忽略文件不会被覆盖或删除',
    'left-out': '未勾选',
    shared: '有一处改动可能来自其他会话，因此保留',
    gone: '已不存在，且未曾保存',
    'in-use': '正被其他程序打开',
    'changed-meanwhile': '预览之后又有改动',
    'may-be-moved': '它可能是某个被移动且未保存的内容的唯一副本',
    unit: '同一数据库的另一个文件无法写入',
    'repository-changed': '仓库恢复之后又被使用过',
    new: '新增的被忽略数据',
    grew: '只是变长了的日志',
    'changed-elsewhere': '在本会话的轮次之外被改动',
    'other-workspace': '位于另一个工作区内',
    'head-moved': '所在仓库已移到另一个提交',
    server: '请先停止服务器',
    earlier: '只保存了更早的版本',
  },
  failed: {
    'no-rescue': '无法先保存现有内容',
    blocked: '被必须保留的内容挡住',
    changed: '预览之后又有改动',
    damaged: '存储的副本已损坏',
    permission: '没有权限',
    locked: '被其他程序锁定',
    'disk-full': '磁盘已满',
    vanished: '所在文件夹已不存在',
    'bad-name': '本系统或磁盘不允许此名称',
    cancelled: '写入前已停止',
    io: '磁盘报告了错误',
  },
  authors: {
    'this-session': '本会话',
    subagent: '子智能体',
    'other-session': '其他会话',
    outside: 'DSH 之外',
    turnback: 'Turnback',
    uncertain: '不确定',
  },
  marks: { entangled: '部分保留', outside: '工作区之外', 'git-ignored': '被 Git 忽略', 'pre-image': '最早的副本' },
  shortMarks: { outside: '工作区外', 'git-ignored': 'Git 忽略' },
  effects: { recreate: '找回', restore: '恢复', delete: '删除' },
  reaches: { both: '文件和对话', files: '仅文件', conversation: '仅对话' },
  kinds: { restore: '恢复', rewind: '回退', undo: '撤销', revert: '撤回' },
  replace: '覆盖另一个项目',
  onlySession: '仅本会话的改动',
  agentsStopped: '此文件夹中的智能体和后台任务已被停止。',
  othersKept: '来自本会话之外或来源不确定的改动会被保留。如需一并去掉，请勾选它们。',
  undoes: (write, time) =>
    write.isDrop
      ? `这会找回 ${time} 丢弃的那处改动。`
      : `这会撤销 ${time} 的那次${CHINESE.kinds[shownKindOf(write)]}。`,
  warnings: {
    'git-head-moved': ({ then, now }) =>
      `此快照之后，Git 已从 ${short(then)} 移到 ${short(now)}。文件会恢复，但仓库不会改变。`,
    'different-project': () => '此文件夹现在似乎是另一个项目，请仔细核对列表。',
    'other-project': () => '这段历史所属的文件夹已被另一个项目取代。继续操作会覆盖或删除那个项目的文件。',
    'may-be-moved': () => '有快照未包含的内容已不存在。如果它只是被改名，请取消勾选它的新名字。',
    'newly-excluded': () => '忽略规则使部分路径无法恢复。如需恢复，请从 .turnbackignore 或设置中去掉这些规则。',
    'worked-elsewhere': () => '其中有些轮次在另一个文件夹（例如工作树）中运行，那里的文件保持不变。',
    'inexact-step': () => 'Turnback 可能漏掉了这一步前后的改动，文件可能无法与当时完全一致。回到整轮之前则是准确的。',
    'others-work': () => '这会去掉来自本会话之外或来源不确定的改动。',
    'uncertain-work': () => '标为“不确定”的改动可能不属于本会话，请核对已勾选的项。',
    'edited-since': () => '那次操作之后的改动也会被去掉。',
    'maybe-edited': () => '那次操作之后如有改动，也会被去掉，除非取消勾选。',
  },
  counts: (counts) => [
    ...orAlone(
      counts,
      [`恢复 ${counts.restored} 个`, `删除 ${counts.deleted} 个`],
      [
        ...phrasesFor(
          counts.repositories,
          (n) => `找回 ${n} 个 Git 仓库`,
          (n) => `移除 ${n} 个 Git 仓库`,
        ),
        ...phrasesFor(
          counts.data,
          (n) => `恢复 ${n} 个被忽略的文件`,
          (n) => `删除 ${n} 个被忽略的文件`,
        ),
      ],
    ),
    `${counts.unchanged} 个不变`,
    ...(counts.foldersRemoved > 0 ? [`移除 ${counts.foldersRemoved} 个空文件夹`] : []),
  ],
  written: (tally, failed) => [
    ...(failed > 0 ? [`${failed} 个失败`] : []),
    ...orAlone(
      tally,
      [`已恢复 ${tally.restored} 个`, `已删除 ${tally.deleted} 个`],
      [
        ...phrasesFor(
          tally.repositories,
          (n) => `已找回 ${n} 个 Git 仓库`,
          (n) => `已移除 ${n} 个 Git 仓库`,
        ),
        ...phrasesFor(
          tally.data,
          (n) => `已恢复 ${n} 个被忽略的文件`,
          (n) => `已删除 ${n} 个被忽略的文件`,
        ),
      ],
    ),
  ],
}

export const PLAN_WORDS: Readonly<Record<Language, PlanWords>> = { en: ENGLISH, zh: CHINESE }

export const capitalised = (phrase: string): string => phrase.replace(/^./, (first) => first.toUpperCase())

/** Chinese has no space after its full stop. */
export const joinSentences = (sentences: readonly (string | false | undefined)[]): string =>
  sentences
    .filter(Boolean)
    .reduce<string>((text, next) => `${text}${text === '' || text.endsWith('。') ? '' : ' '}${next}`, '')

/** For a code that comes from the app, which may be newer than the plugin that words it. */
export const wordFor = (words: Readonly<Record<string, string>>, code: string): string =>
  (Object.hasOwn(words, code) && words[code]) || code

export const whySkipped = (
  { skipped, unknown, rows }: PlanWords,
  { reason, cause, program }: { reason: string; cause?: string | undefined; program?: string | undefined },
): string => (program ? rows.openIn(program) : wordFor(skipped, reason) + (cause ? `: ${wordFor(unknown, cause)}` : ''))

export function wordWarning({ warnings }: PlanWords, warning: { readonly kind: string }, flag?: string): string {
  return Object.hasOwn(warnings, warning.kind)
    ? warnings[warning.kind as Warning['kind']]({ ...warning, flag })
    : warning.kind
}

/** A line for a terminal or a card. */
export const typedWarning = (warning: { readonly kind: string }, flag: string): string =>
  `Warning: ${wordWarning(ENGLISH, warning, flag)
    .replace(/^./, (first) => first.toLowerCase())
    .replaceAll('’', "'")}`
