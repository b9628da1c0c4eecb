import type { Doubt } from '../../../src-main/contract/steps.ts'
import { defineStrings } from '../../i18n/language.ts'

export const useStrings = defineStrings(
  {
    doubts: {
      overlap: 'Several tool calls were under way, so any of them may have made the changes.',
      approval: 'The call waited for an approval, so the changes may have been made by hand.',
      background: 'A background job was running, so the changes may be its own or anyone’s.',
      unrecorded: 'Not every step is on record, so it is not known who made the changes.',
      unnoticed: 'The system may have reported a change late, so this step’s files may not be exact.',
    } satisfies Record<Doubt, string>,
    outsideHelp: 'Changed by you or another program, while the agent ran no tool',
    restoreHelp: 'A restore, rewind, revert or undo',
    place: (turn: number, step: number): string => `Turn ${turn}, step ${step}`,
    thisSession: (title: string): string => `This session is “${title}”.`,
    othersKept: 'The work of others stays as it is.',
  },
  {
    doubts: {
      overlap: '当时有多个工具调用在进行，改动可能来自其中任何一个。',
      approval: '该调用曾等待批准，改动可能是手动做的。',
      background: '当时有后台任务在运行，改动可能来自它，也可能来自别处。',
      unrecorded: '步骤记录不完整，无法得知改动来自谁。',
      unnoticed: '系统可能没有及时通知某项改动，这一步的文件可能不准确。',
    },
    outsideHelp: '由你或其他程序改动，当时智能体没有运行任何工具',
    restoreHelp: '一次恢复、回退、撤回或撤销',
    place: (turn, step) => `第 ${turn} 轮第 ${step} 步`,
    thisSession: (title) => `本会话是“${title}”。`,
    othersKept: '其他来源的改动保持不变。',
  },
)
