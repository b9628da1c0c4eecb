import { defineStrings } from '../../i18n/language.ts'
import type { Fault, FieldName, Unit } from './fields.ts'

export const useStrings = defineStrings(
  {
    settings: 'Settings',
    dsh: 'DeepSeek Harness',
    appearance: 'Appearance',
    language: 'Language',
    system: 'Same as the system',
    about: 'About',
    version: 'Version',
    dataFolder: 'Data folder',
    sample: 'Sample project',
  },
  {
    settings: '设置',
    dsh: 'DeepSeek Harness',
    appearance: '外观',
    language: '语言',
    system: '跟随系统',
    about: '关于',
    version: '版本',
    dataFolder: '数据文件夹',
    sample: '示例项目',
  },
)

interface Words {
  readonly label: string
  readonly help: string
  readonly placeholder?: string
}

const EN_FIELDS: Record<FieldName, Words> = {
  captureOnTurnStart: {
    label: 'Snapshot before each turn',
    help: 'Without it, a rewind cannot bring back a turn’s files.',
  },
  captureOnTurnEnd: {
    label: 'Snapshot after each turn',
    help: 'Keeps the agent’s changes apart from your own later edits.',
  },
  captureSteps: {
    label: 'Snapshot around each tool call',
    help: 'Shows a turn’s steps and who changed what. Needs both snapshots above.',
  },
  autoSnapshots: {
    label: 'Snapshot automatically between turns',
    help: 'Saves your own edits and other agents’ work.',
  },
  alwaysWalk: { label: 'Check every file each time', help: 'Slower. For folders that another machine changes.' },
  turnWaitMs: {
    label: 'Longest wait for a snapshot',
    help: 'If it takes longer, the turn goes on without one, and its files cannot be rewound.',
  },
  scanTimeoutMs: {
    label: 'Time limit for reading the folder',
    help: 'If it takes longer, no snapshot is taken. The reading goes on, ready for the next turn.',
  },
  excludes: {
    label: 'Folder names',
    help: 'Folders with these names are never stored or restored. For example: data, uploads',
    placeholder: 'None',
  },
  excludeExtensions: {
    label: 'File endings',
    help: 'Files that end like this are never stored or restored. For example: .log, .mp4',
    placeholder: 'None',
  },
  maxFileBytes: { label: 'Files larger than', help: 'They are not stored, so they cannot be restored.' },
  maxIgnoredBytes: {
    label: 'Space for git-ignored data',
    help: 'Git-ignored notes, uploads and databases are stored up to this size in each workspace. 0 stores none.',
  },
  maxIgnoredPaths: {
    label: 'Number of git-ignored files and folders',
    help: 'No more than this many are stored in each workspace.',
  },
  maxGitBytes: {
    label: 'Space for a copy of each git repository',
    help: 'The copy brings back a deleted .git folder, branch or stash. 0 keeps none.',
  },
  maxSnapshotsPerSession: { label: 'Turns kept per session', help: 'Older turns lose their snapshots, unless pinned.' },
  maxAgeDays: {
    label: 'Remove snapshots older than',
    help: 'Leave it empty to keep snapshots of any age.',
    placeholder: 'Never',
  },
  maxStoreBytes: {
    label: 'Quota',
    help: 'The disk space for all workspaces together. Past it, old snapshots and old versions of ignored data are removed.',
  },
  storeFolder: {
    label: 'Folder for the store',
    help: 'An existing folder to keep snapshots in. They move there when Turnback next starts.',
    placeholder: 'The data folder',
  },
}

const ZH_FIELDS: Record<FieldName, Words> = {
  captureOnTurnStart: { label: '每轮开始前创建快照', help: '关闭后，回退无法恢复该轮次的文件。' },
  captureOnTurnEnd: { label: '每轮结束后创建快照', help: '用于区分智能体的改动和你之后的编辑。' },
  captureSteps: { label: '每次工具调用前后创建快照', help: '用于显示每轮的步骤和改动来源。需要同时开启上面两项。' },
  autoSnapshots: { label: '在轮次之间自动创建快照', help: '保存你自己的编辑和其他智能体的改动。' },
  alwaysWalk: { label: '每次检查所有文件', help: '较慢。适用于会被其他机器修改的文件夹。' },
  turnWaitMs: { label: '等待快照的最长时间', help: '超时后该轮次不等快照继续进行，其文件无法回退。' },
  scanTimeoutMs: { label: '读取文件夹的时限', help: '超时则不生成快照，但读取会继续，供下一轮使用。' },
  excludes: {
    label: '文件夹名称',
    help: '使用这些名称的文件夹不会被保存或恢复。例如：data, uploads',
    placeholder: '无',
  },
  excludeExtensions: {
    label: '文件扩展名',
    help: '以这些扩展名结尾的文件不会被保存或恢复。例如：.log, .mp4',
    placeholder: '无',
  },
  maxFileBytes: { label: '文件大小上限', help: '更大的文件不会保存，因此无法恢复。' },
  maxIgnoredBytes: {
    label: '被 Git 忽略的数据的空间上限',
    help: '每个工作区中被 Git 忽略的笔记、上传文件和数据库最多保存这么多。设为 0 则不保存。',
  },
  maxIgnoredPaths: { label: '被 Git 忽略的文件和文件夹的数量上限', help: '每个工作区最多保存这么多个。' },
  maxGitBytes: { label: '每个仓库副本的上限', help: '用于找回被删除的 .git 文件夹、分支或贮藏。设为 0 则不保存。' },
  maxSnapshotsPerSession: { label: '每个会话保留的轮次', help: '更早轮次的快照会被移除，已固定的除外。' },
  maxAgeDays: { label: '快照保留天数', help: '留空则不按时间移除快照。', placeholder: '不限' },
  maxStoreBytes: { label: '配额', help: '所有工作区合计。超出后会移除被忽略数据的旧版本和较早的快照。' },
  storeFolder: {
    label: '存储所在的文件夹',
    help: '须为已有的文件夹。存储将在 Turnback 下次启动时移动。',
    placeholder: '数据文件夹',
  },
}

export const useFormStrings = defineStrings(
  {
    title: 'Protection',
    scope: 'Settings for',
    allWorkspaces: 'All workspaces',
    customised: (name: string): string => `${name} (customised)`,
    overridesHelp: (path: string): string => `What you change here holds for ${path} alone.`,
    overridden: 'Overridden',
    reset: (label: string): string => `Reset “${label}”`,
    snapshots: 'Snapshots',
    leftOut: 'Exclusions and size limits',
    keeping: 'Keeping history',
    fields: EN_FIELDS,
    units: { MiB: 'MiB', GiB: 'GiB', seconds: 'sec', days: 'days', turns: 'turns', paths: 'paths' } satisfies Record<
      Unit,
      string
    >,
    fault(fault: Fault): string {
      switch (fault.kind) {
        case 'positive':
          return 'Enter a number above 0, such as 20 or 1.5.'
        case 'whole':
          return 'Enter a whole number, 1 or more.'
        case 'too-large':
          return 'Enter a smaller number.'
        case 'range':
          return `Enter a number from ${fault.min} to ${fault.max}.`
        case 'path':
          return 'Enter the folder’s full path.'
        case 'folder-name':
          return `“${fault.item}” is not a folder’s name. Paths and patterns go in .turnbackignore.`
        case 'extension':
          return `“${fault.item}” is not a file ending, such as .log.`
      }
    },
    cautions: {
      'folder-name': (item: string): string =>
        `“${item}” matches only folders here, and no file. To leave out a file, put its name in the workspace’s .turnbackignore.`,
      extension: (item: string): string =>
        `“${item}” matches only names that end in “.${item}”. To leave out a file of that name, put it in the workspace’s .turnbackignore.`,
    },
    browse: 'Choose a folder',
    save: 'Save',
    discard: 'Discard',
    saved: 'Saved',
    unsaved: 'Unsaved changes',
    badFile:
      'No snapshots are taken until the file is corrected. Turnback leaves it as it is, and notices when you save it.',
    willMove: (from: string, to: string): string =>
      `The store moves to ${to} when Turnback next starts. Until then it stays in ${from}.`,
    staysIn: (folder: string): string => `Snapshots are still kept in ${folder}. The next start tries again.`,
  },
  {
    title: '保护',
    scope: '设置范围',
    allWorkspaces: '所有工作区',
    customised: (name) => `${name}（已自定义）`,
    overridesHelp: (path) => `此处的更改仅对 ${path} 生效。`,
    overridden: '已单独设置',
    reset: (label) => `重置“${label}”`,
    snapshots: '快照',
    leftOut: '排除项和大小上限',
    keeping: '历史保留',
    fields: ZH_FIELDS,
    units: { MiB: 'MiB', GiB: 'GiB', seconds: '秒', days: '天', turns: '轮', paths: '个' },
    fault(fault) {
      switch (fault.kind) {
        case 'positive':
          return '请输入大于 0 的数字，例如 20 或 1.5。'
        case 'whole':
          return '请输入不小于 1 的整数。'
        case 'too-large':
          return '请输入更小的数字。'
        case 'range':
          return `请输入 ${fault.min} 到 ${fault.max} 之间的数字。`
        case 'path':
          return '请输入文件夹的完整路径。'
        case 'folder-name':
          return `“${fault.item}”不是文件夹名称。路径和通配符请写入 .turnbackignore。`
        case 'extension':
          return `“${fault.item}”不是 .log 这样的扩展名。`
      }
    },
    cautions: {
      'folder-name': (item) =>
        `此处的“${item}”只匹配文件夹，不匹配任何文件。要排除文件，请把它的名称写入工作区的 .turnbackignore。`,
      extension: (item) =>
        `“${item}”只匹配以“.${item}”结尾的名称。要排除同名文件，请把它写入工作区的 .turnbackignore。`,
    },
    browse: '选择文件夹',
    save: '保存',
    discard: '放弃',
    saved: '已保存',
    unsaved: '有未保存的更改',
    badFile: '改正该文件之前不会创建快照。Turnback 不会改动它，并会在你保存后自动重新读取。',
    willMove: (from, to) => `存储将在 Turnback 下次启动时移至 ${to}，在此之前仍位于 ${from}。`,
    staysIn: (folder) => `快照仍保存在 ${folder}，下次启动时会重试。`,
  },
)
