// Why a turn has no snapshot, and why a change cannot simply be taken back. Each phrase fits inside a line.
import type { ConflictReason } from '../conflicts.ts'
import type { Gap } from '../history.ts'
import type { Language } from './plan.ts'

export interface ReasonWords {
  readonly gaps: Readonly<Record<Gap['reason'], string>>
  readonly conflicts: Readonly<Record<ConflictReason, string>>
}

export const REASON_WORDS: Readonly<Record<Language, ReasonWords>> = {
  en: {
    gaps: {
      'app-unreachable': 'Turnback could not be reached',
      late: 'the snapshot was not ready in time',
      'capture-failed': 'the snapshot failed',
      'capture-off': 'snapshots were turned off',
      'not-attached': 'Turnback was not connected to DSH at the time',
      revoked: 'the pairing had been revoked',
      deleted: 'its snapshot was deleted',
    },
    conflicts: {
      lines: 'later work changed the same lines',
      binary: 'this binary file has changed since, so it can only be kept or taken back whole',
      encoding: 'the encoding of this file has changed, so it can only be kept or taken back whole',
      'too-large': 'this file has changed since and is too large to merge, so it can only be kept or taken back whole',
      'not-stored':
        'the version that the change left was forgotten or never stored, so it can only be kept or taken back whole',
      link: 'this link has been pointed somewhere else since',
      mode: 'its permissions have been changed again since',
      'edited-since': 'it would be deleted, but has been edited since',
      'deleted-since': 'it has been deleted since',
      'created-since': 'it would come back, but something else has its name now',
      replaced: 'another file was moved to this name, and has been edited since',
      kind: 'it has changed between file, folder and link since',
    },
  },
  zh: {
    gaps: {
      'app-unreachable': '当时无法连接 Turnback',
      late: '快照未能及时完成',
      'capture-failed': '快照创建失败',
      'capture-off': '当时快照功能已关闭',
      'not-attached': 'Turnback 当时未与 DSH 连接',
      revoked: '配对当时已解除',
      deleted: '快照已被删除',
    },
    conflicts: {
      lines: '之后的工作也改动了这些行',
      binary: '此二进制文件之后又有改动，只能整体取舍',
      encoding: '此文件的编码已改变，只能整体取舍',
      'too-large': '此文件之后又有改动，且因过大而无法合并，只能整体取舍',
      'not-stored': '这次改动留下的版本已被抹除或未能保存，只能整体取舍',
      link: '此链接之后被指向了别处',
      mode: '它的权限之后又被修改',
      'edited-since': '它本应被删除，但之后又被编辑过',
      'deleted-since': '它之后已被删除',
      'created-since': '它本应被找回，但同一位置又有了新内容',
      replaced: '另一个文件被移到了这个名字下，之后又被编辑过',
      kind: '它之后在文件、文件夹和链接之间变换过',
    },
  },
}
