// The words for a plan's groups, for what it leaves or cannot bring back, and for what to do after a write.
import type { Reinstall } from '../lock-files.ts'
import type { Loss } from '../losses.ts'
import type { PlanRow, Skip } from '../plan-rows.ts'
import { sizeOf } from './amounts.ts'

export interface RowWords {
  readonly data: string
  readonly kinds: Readonly<Record<Extract<PlanRow['kind'], 'database' | 'server' | 'repository'>, string>>
  /** For a row that has no diff to show. */
  readonly help: Readonly<Record<Extract<PlanRow['kind'], 'server' | 'repository' | 'fold'>, string>>
  readonly files: (count: number) => string
  readonly folders: (count: number) => string
  readonly paths: (count: number) => string
  readonly left: string
  readonly openIn: (program: string) => string
  readonly overBudget: (budget: NonNullable<Skip['budget']>) => string
  /** `details` give the size and the cause. */
  readonly loss: (fate: Extract<Loss, { reason: unknown }>['fate'], name: string, details: readonly string[]) => string
  readonly standing: (names: readonly string[], more: number) => string
  /** The command follows it. */
  readonly reinstall: (reinstall: Reinstall) => string
}

const number = (count: number): string => count.toLocaleString('en')
const several = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? '' : 's'}`

export const ENGLISH_ROWS: RowWords = {
  data: 'Ignored data',
  kinds: { database: 'database with its logs', server: 'a database server’s data', repository: 'Git repository' },
  help: {
    server: 'A database server’s files are written together or not at all. The server must not be running.',
    repository: 'It is written or removed whole, with its commits, branches and stashes.',
    fold: 'They are ticked together. Open the row to see or tick single files.',
  },
  files: (count) => several(count, 'file'),
  folders: (count) => several(count, 'folder'),
  paths: (count) => several(count, 'path'),
  left: 'Left as they are',
  openIn: (program) => `open in the program ${program}`,
  overBudget: ({ bytes, paths }) => `over the budget of ${sizeOf(bytes)} or ${several(paths, 'path')}`,
  loss: (fate, name, details) =>
    `${name} (${details.join(', ')}) ${{ gone: 'is gone', changed: 'has changed', shrank: 'has lost files' }[fate]}, and was not protected.`,
  standing: (names, more) =>
    `Not stored, so left out: ${names.join(', ')}${more > 0 ? ` and ${number(more)} more` : ''}.`,
  reinstall: ({ lockFile, folder }) =>
    `${lockFile} has changed. To bring the dependencies back in line, run this${folder && ` in ${folder}/`}:`,
}

export const CHINESE_ROWS: RowWords = {
  data: '被忽略的数据',
  kinds: { database: '数据库及其日志', server: '数据库服务器的数据', repository: 'Git 仓库' },
  help: {
    server: '数据库服务器的文件要么一起写入，要么都不写入。服务器必须处于停止状态。',
    repository: '仓库会连同其中的提交、分支和贮藏一起整体写入或移除。',
    fold: '它们可以一起勾选。展开这一行可查看或勾选单个文件。',
  },
  files: (count) => `${number(count)} 个文件`,
  folders: (count) => `${number(count)} 个文件夹`,
  paths: (count) => `${number(count)} 个路径`,
  left: '保持现状',
  openIn: (program) => `正被程序 ${program} 打开`,
  overBudget: ({ bytes, paths }) => `超出 ${sizeOf(bytes)} 或 ${number(paths)} 个路径的预算`,
  loss: (fate, name, details) =>
    `${name}（${details.join('，')}）${{ gone: '已被删除', changed: '已被改动', shrank: '中有文件被删除' }[fate]}，而它未受保护。`,
  standing: (names, more) => `未保存，因此不在恢复之列：${names.join('、')}${more > 0 ? `，另有 ${more} 个` : ''}。`,
  reinstall: ({ lockFile, folder }) => `${lockFile} 已改变。要让依赖与它一致，请${folder && `在 ${folder}/ 中`}运行：`,
}
