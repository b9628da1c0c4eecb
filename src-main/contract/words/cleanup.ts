// What every interface adds to a clean-up's figures, so that its preview, its result and the quota's warning agree.
import type { CleanupResult, DroppedData } from '../storage.ts'
import { counted, sizeOf } from './amounts.ts'
import type { Language } from './plan.ts'

export const CLEANUP_WORDS = {
  en: {
    clockJumped: (from: string, to: string): string =>
      `The clock went from ${from} to ${to}, so it was changed or the computer was off.`,
    heldBack: 'Nothing is removed for its age until you confirm that the clock is right.',
    mayFreeMore: 'Clean-up also compacts the store, which may free more.',
    mayFreeSome: 'Clean-up compacts the store, which may still free some space.',
    staysOver: 'What must be kept is over the quota by itself, so history may stay over it.',
    passedOver: (count: number): string =>
      `The preview also listed ${counted(count, 'snapshot')} that had gone by then, or had to stay.`,
    drops: (count: number): string =>
      `Drops ${counted(count, 'old version')} of ignored data and repositories for good.`,
    dropped: (count: number): string => `Dropped ${counted(count, 'old version')} of ignored data and repositories.`,
    versions: (count: number, time: string): string => `${counted(count, 'version')} up to ${time}`,
    beforeLoss: 'includes the last before a loss',
    givesWay:
      'These stop being protected until their workspace’s next snapshot, to make room for workspaces used more recently:',
    gaveWay: (count: number): string =>
      `Stopped protecting ${counted(count, 'path')} for now, to make room for workspaces used more recently.`,
  },
  zh: {
    clockJumped: (from: string, to: string): string =>
      `时钟从 ${from} 跳到了 ${to}，可能是时钟被调整过，或电脑曾关机。`,
    heldBack: '在你确认时钟正确之前，不会按时间移除任何内容。',
    mayFreeMore: '清理还会压缩存储，可能释放更多空间。',
    mayFreeSome: '清理会压缩存储，仍可能释放一些空间。',
    staysOver: '必须保留的内容本身已超出配额，历史记录可能仍会超额。',
    passedOver: (count: number): string => `预览中有 ${count} 个快照已不存在或重新被需要，因此未计入。`,
    drops: (count: number): string => `将永久丢弃被忽略数据和仓库的 ${count} 个旧版本。`,
    dropped: (count: number): string => `已丢弃被忽略数据和仓库的 ${count} 个旧版本。`,
    versions: (count: number, time: string): string => `${count} 个版本，截至 ${time}`,
    beforeLoss: '含丢失前的最后一个版本',
    givesWay: '为了给最近使用的工作区腾出空间，以下内容在其工作区的下一个快照之前不再受保护：',
    gaveWay: (count: number): string => `为了给最近使用的工作区腾出空间，${count} 个路径暂时不再受保护。`,
  },
}

interface Previewed {
  readonly bytes: number
  readonly staysOverQuota?: boolean | undefined
}

export const notesOnCleanup = (language: Language, { bytes, staysOverQuota }: Previewed): string[] => [
  bytes > 0 ? CLEANUP_WORDS[language].mayFreeMore : CLEANUP_WORDS[language].mayFreeSome,
  ...(staysOverQuota ? [CLEANUP_WORDS[language].staysOver] : []),
]

export function notesOnCleaned(
  language: Language,
  { passedOver, droppedVersions, gaveWay }: Partial<CleanupResult>,
): string[] {
  const words = CLEANUP_WORDS[language]
  return [
    ...(droppedVersions ? [words.dropped(droppedVersions)] : []),
    ...(gaveWay ? [words.gaveWay(gaveWay)] : []),
    ...(passedOver ? [words.passedOver(passedOver)] : []),
  ]
}

export const describeDrops = (language: Language, data: readonly DroppedData[]): string =>
  CLEANUP_WORDS[language].drops(data.reduce((sum, { versions }) => sum + versions, 0))

/** `time` is that of the newest, as the interface writes it. */
export const factsOfDropped = (language: Language, { versions, beforeLoss }: DroppedData, time: string): string[] => [
  CLEANUP_WORDS[language].versions(versions, time),
  ...(beforeLoss ? [CLEANUP_WORDS[language].beforeLoss] : []),
]

/** For a terminal. */
export const describeCleaned = (result: CleanupResult): string[] => [
  `Removed ${counted(result.removedSnapshots, 'snapshot')} and freed ${sizeOf(result.freedBytes)}; the store holds ${sizeOf(result.bytesOnDisk)}.`,
  ...notesOnCleaned('en', result),
]
