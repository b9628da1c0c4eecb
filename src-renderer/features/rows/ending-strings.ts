import { defineStrings } from '../../i18n/language.ts'

const files = (count: number): string => `${count.toLocaleString('en')} ${count === 1 ? 'file' : 'files'}`

export const useStrings = defineStrings(
  {
    reply: 'The start of the agent’s reply',
    lastCommand: 'Last command',
    exit: (code: number): string => `Exit ${code}`,
    exitHelp: (code: number): string => `The command ${code === 0 ? 'succeeded' : 'failed'}, with exit code ${code}.`,
    byGit: (count: number): string => `${count.toLocaleString('en')} by git`,
    edited: (count: number): string => `${count.toLocaleString('en')} edited`,
    share: (byGit: number, edited: number): string =>
      `Git changed ${files(byGit)}, and ${edited === 0 ? 'nothing else was' : `${files(edited)} ${edited === 1 ? 'was' : 'were'}`} edited.`,
    onlyEdits: 'The changes below are edits.',
    untold: 'Turnback cannot tell git’s changes from edits here.',
  },
  {
    reply: '智能体回复的开头',
    lastCommand: '最后一条命令',
    exit: (code) => `退出码 ${code}`,
    exitHelp: (code) => `命令${code === 0 ? '成功' : '失败'}，退出码为 ${code}。`,
    byGit: (count) => `Git 改动 ${count} 个`,
    edited: (count) => `编辑 ${count} 个`,
    share: (byGit, edited) =>
      `Git 改动了 ${byGit} 个文件，${edited === 0 ? '没有其他编辑' : `另有 ${edited} 个文件被编辑`}。`,
    onlyEdits: '下面的改动都是编辑。',
    untold: 'Turnback 在这里无法区分 git 的改动和编辑。',
  },
)
