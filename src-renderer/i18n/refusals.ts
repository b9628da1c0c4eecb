import type { RefusalCode } from '../../src-main/contract/refusal.ts'
import { refusalOf } from '../api/client.ts'
import { useLanguage } from './language.ts'

// English needs no dictionary: a refusal's own message is English, and names the particular cause.
const ZH: Record<RefusalCode, string> = {
  unauthorized: '此窗口尚未登录。请运行 turnback open。',
  forbidden: '此窗口无权执行该操作。',
  'bad-request': '请求无效。',
  'too-large': '请求过大。',
  'unknown-route': '当前版本的 Turnback 不支持该操作。',
  'update-app': '请更新 Turnback。',
  'update-plugin': '请重新配对以更新 DSH 插件。',
  'unknown-workspace': '找不到该工作区。',
  'unknown-snapshot': '找不到该快照。',
  'ambiguous-id': '有多个 ID 以此开头，请多输入几位。',
  'not-stored': '该快照没有保存此文件的内容。',
  'not-a-file': '这是文件夹，不是文件。',
  'unknown-session': '找不到该会话。',
  'unknown-turn': '找不到该轮次。',
  'unknown-step': '找不到该步骤，或它的开始未被记录。',
  'unknown-path': '找不到该路径。',
  'not-text': '这是二进制文件，无法逐行查看。',
  'unknown-pairing': '找不到该配对。',
  'missing-folder': '文件夹不存在。',
  'bad-location': '无法把历史记录移到该文件夹：原文件夹仍然存在，或该文件夹已有自己的历史记录。',
  'other-project': '此文件夹现在是另一个项目，因此未写入任何内容。',
  'nothing-to-undo': '没有可撤销的操作。',
  'nothing-to-recover': '没有未完成的恢复。',
  'protected-folder': '该文件夹属于 Turnback、DSH 或版本控制，请另选一个。',
  'bad-destination': '无法导出到该位置，请选择新文件夹或空文件夹。',
  'bisect-ends': '命令须在较早的快照上通过，并在较晚的快照上失败。',
  'bisect-running': '此工作区已有二分查找在运行。',
  'no-git': '找不到 Git。补回分支、标签和贮藏需要先安装 Git。',
  'git-failed': 'Git 未能完成此操作。',
  'no-scratch-copy': '无法创建临时副本。',
  'privacy-denied':
    'macOS 不允许 Turnback 访问此文件夹。请在“系统设置 › 隐私与安全性”的“文件和文件夹”或“完全磁盘访问权限”中，为 Turnback 或启动它的终端、DSH 开启权限，然后重新启动 Turnback。',
  'bad-ignore-file': '无法读取忽略文件。',
  'too-many-files': '文件过多，请排除部分文件夹。',
  late: '快照未能及时完成。',
  'disk-full': '磁盘已满，请先释放空间。',
  'store-unwritable': '无法写入数据文件夹，请检查其所有者和权限。',
  'turn-unprotected': '该轮次没有快照，无法恢复文件。',
  'plan-expired': '预览已过期，请重新预览。',
  'plan-used': '该预览已经确认过，文件可能已被改动。请查看时间线。',
  'plan-stale': '预览之后文件又有改动，请重新预览。',
  'encoding-changed': '此文件的编码已改变，只恢复这几行会产生乱码，请改为恢复整个文件。',
  'hunk-changed': '这些行之后又有改动，请与当前文件比较后再恢复。',
  conflicts: '还有冲突未解决，未写入任何内容。请先解决冲突，或不勾选这些文件。',
  'snapshot-in-use': '该快照已固定或仍被需要，无法删除。',
  'agent-working': '智能体正在此文件夹中工作，请先停止它。',
  'dsh-not-attached': 'DSH 未连接，无法回退对话。',
  'branch-failed': 'DSH 未能创建对话分支。',
  'prompt-failed': 'DSH 未能处理提示词。',
  cancelled: '已取消。',
  'bad-settings': '设置文件有误。',
  'store-damaged': '存储已损坏，请修复。',
  'store-too-new': '存储由更新版本的 Turnback 创建，请更新。',
  'store-missing': '找不到存储，请连接它所在的磁盘。',
  'store-not-moved': '无法将存储移到该文件夹。',
  'content-damaged': '存储的内容已损坏。',
  'app-unreachable': 'Turnback 没有响应。',
  'not-paired': '尚未与 DSH 配对。',
  internal: 'Turnback 内部出错。',
}

interface Explanation {
  readonly text: string
  /** The app's own sentence, where `text` is a translation that lacks its particulars. */
  readonly detail?: string
}

export function useExplanation(error: unknown): Explanation {
  const { code, message } = refusalOf(error)
  if (useLanguage() === 'en') return { text: message }
  // An app that cannot be reached has given no particulars.
  return { text: ZH[code], detail: code === 'app-unreachable' ? undefined : message }
}
