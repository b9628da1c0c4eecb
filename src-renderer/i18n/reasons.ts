import type { UnknownReason } from '../../src-main/contract/files.ts'
import type { Gap } from '../../src-main/contract/history.ts'
import type { FailureReason, SkippedPath } from '../../src-main/contract/plan.ts'
import { defineStrings } from './language.ts'

interface Reasons {
  readonly unknown: Record<UnknownReason, string>
  readonly gap: Record<Gap['reason'], string>
  readonly skipped: Record<SkippedPath['reason'], string>
  readonly failed: Record<FailureReason, string>
}

export const useReasons = defineStrings<Reasons>(
  {
    unknown: {
      internal: 'Version-control or application data',
      excluded: 'Excluded by an ignore file or the settings',
      'not-scanned': 'Git-ignored, dependency or cache folder',
      'too-large': 'Over the size limit',
      'ignored-large': 'Git-ignored and over 1 MiB',
      unreadable: 'Could not be read',
      locked: 'Locked by another program',
      'bad-ignore-file': 'Its ignore file is not readable UTF-8',
      special: 'A pipe, socket or device',
      changing: 'Kept changing while it was read',
      outside: 'Outside the workspace',
    },
    gap: {
      'app-unreachable': 'Turnback was not running',
      late: 'The snapshot took too long',
      'capture-failed': 'The snapshot failed',
      'capture-off': 'Snapshots were switched off',
      'not-attached': 'The plugin was not attached yet',
      deleted: 'Its snapshot was deleted',
    },
    skipped: {
      'unknown-then': 'Not in the snapshot',
      'uncovered-now': 'Not covered now',
      'not-empty': 'The folder holds something that stays',
      'ignore-file': 'Ignore files are never overwritten or deleted',
      'left-out': 'Left out by you',
      shared: 'A change stays, since another session may have made it',
      gone: 'Gone, and it was not stored',
    },
    failed: {
      'no-rescue': 'What is there now could not be saved first',
      blocked: 'Something that must stay is in the way',
      changed: 'It changed after the preview',
      damaged: 'The stored copy is damaged',
      permission: 'Permission denied',
      locked: 'Another program has it locked',
      'disk-full': 'The disk is full',
      vanished: 'Its folder is gone',
      'bad-name': 'This system does not allow the name',
      cancelled: 'Stopped before it was written',
      io: 'The disk reported an error',
    },
  },
  {
    unknown: {
      internal: '版本控制或应用自身的数据',
      excluded: '已被忽略文件或设置排除',
      'not-scanned': '被 Git 忽略的文件夹，或依赖、缓存文件夹',
      'too-large': '超过大小上限',
      'ignored-large': '被 Git 忽略且超过 1 MiB',
      unreadable: '无法读取',
      locked: '被其他程序锁定',
      'bad-ignore-file': '其忽略文件不是可读的 UTF-8 文本',
      special: '管道、套接字或设备',
      changing: '读取期间一直在变化',
      outside: '位于工作区之外',
    },
    gap: {
      'app-unreachable': '当时 Turnback 未运行',
      late: '快照耗时过长',
      'capture-failed': '快照失败',
      'capture-off': '当时快照已关闭',
      'not-attached': '当时插件尚未接入',
      deleted: '快照已被删除',
    },
    skipped: {
      'unknown-then': '不在快照中',
      'uncovered-now': '目前不在保护范围内',
      'not-empty': '文件夹中还有需要保留的内容',
      'ignore-file': '忽略文件不会被覆盖或删除',
      'left-out': '你没有勾选',
      shared: '有一处改动可能来自其他会话，因此保留',
      gone: '已不存在，且未曾保存',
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
      'bad-name': '本系统不允许此名称',
      cancelled: '写入前已停止',
      io: '磁盘报告了错误',
    },
  },
)
