// What every interface says of a damaged store and its repair.
import type { Repair, StoreHealth } from '../repair.ts'
import { counted } from './amounts.ts'
import type { Language } from './plan.ts'

export const REPAIR_WORDS = {
  en: {
    states: {
      damaged: 'The index of the history is damaged or missing, so no snapshot can be taken or restored.',
      'partly-damaged': 'Part of the history’s index is damaged.',
      'older-index':
        'The store holds data that its index has not heard of, as when an older index is put back. Snapshots go on, but clean-up frees no space until it is repaired.',
    },
    causes: {
      index: 'The index was damaged or missing.',
      'older-index': 'The store held data that its index had not heard of.',
      'index-removed': 'The index was deleted or replaced while Turnback was running.',
      'packs-removed': 'Packs of stored content were deleted or replaced while Turnback was running.',
    },
    sound: 'The index is sound, so it needed no repair.',
    sources: {
      index: (count: number): string => `The history has ${counted(count, 'snapshot')}.`,
      'open-files': (count: number): string =>
        `Turnback saved ${counted(count, 'snapshot')} from the files that it still had open.`,
      copy: (count: number): string => `Turnback recovered ${counted(count, 'snapshot')} from the index’s second copy.`,
      nothing: (): string => 'No copy of the index could be read, so all earlier snapshots are lost.',
    },
    upTo: (time: string): string => `The newest is from ${time}; any that were taken after it are lost.`,
    lost: (count: number): string => `${counted(count, 'snapshot')} could not be recovered.`,
    damaged: (count: number): string =>
      `Stored content of ${counted(count, 'file')} is lost. Run Verify to list them. The next snapshot stores again what is still on disk.`,
    nothingLost: 'Nothing was lost.',
    setAside: (folder: string): string => `The damaged or unknown files were set aside in ${folder}.`,
    goesOn: 'Protection goes on.',
    mayHold: 'Files that a repair set aside may still hold it. Delete these folders once you no longer need them:',
  },
  zh: {
    states: {
      damaged: '历史记录的索引已损坏或丢失，目前无法创建或恢复快照。',
      'partly-damaged': '历史记录的索引有部分损坏。',
      'older-index': '存储中有索引不认识的数据，通常是因为放回了较旧的索引。快照照常创建，但修复之前清理不会释放空间。',
    },
    causes: {
      index: '索引曾损坏或丢失。',
      'older-index': '存储中曾有索引不认识的数据。',
      'index-removed': '索引在 Turnback 运行期间被删除或替换。',
      'packs-removed': '存放内容的数据包在 Turnback 运行期间被删除或替换。',
    },
    sound: '索引完好，无需修复。',
    sources: {
      index: (count: number): string => `历史记录中有 ${count} 个快照。`,
      'open-files': (count: number): string => `Turnback 从仍然打开的文件中救回了 ${count} 个快照。`,
      copy: (count: number): string => `Turnback 从索引的副本中找回了 ${count} 个快照。`,
      nothing: (): string => '没有可读取的索引副本，之前的快照已全部丢失。',
    },
    upTo: (time: string): string => `最新的快照创建于 ${time}，此后创建的快照（如有）已丢失。`,
    lost: (count: number): string => `有 ${count} 个快照无法找回。`,
    damaged: (count: number): string =>
      `有 ${count} 个文件的已存内容丢失。校验会列出这些文件，下一个快照会重新保存磁盘上仍有的内容。`,
    nothingLost: '没有任何丢失。',
    setAside: (folder: string): string => `损坏或无法识别的文件已移至 ${folder}。`,
    goesOn: '保护继续进行。',
    mayHold: '修复时移到一旁的文件可能仍含有该内容。不再需要时，请删除这些文件夹：',
  },
}

/** The index in use is not the one that took the last snapshots. */
const mayLackNewest = ({ cause, source }: Repair): boolean =>
  source === 'copy' || (cause === 'index-removed' && source === 'index')

export const hasLoss = (repair: Repair): boolean =>
  mayLackNewest(repair) || repair.source === 'nothing' || repair.lostSnapshots + repair.damagedFiles > 0

/** The cause first. `timeOf` writes a time as the interface does. */
export function wordRepair(language: Language, repair: Repair, timeOf: (time: number) => string): string[] {
  const words = REPAIR_WORDS[language]
  const { cause, source, snapshots, newest, lostSnapshots, damagedFiles, setAside } = repair
  return [
    cause ? words.causes[cause] : words.sound,
    words.sources[source](snapshots),
    ...(mayLackNewest(repair) && newest !== null ? [words.upTo(timeOf(newest))] : []),
    ...(lostSnapshots > 0 ? [words.lost(lostSnapshots)] : []),
    ...(damagedFiles > 0 ? [words.damaged(damagedFiles)] : []),
    // Data that no index could account for may have been somebody's snapshots.
    ...(cause && cause !== 'older-index' && !hasLoss(repair) ? [words.nothingLost] : []),
    ...(setAside ? [words.setAside(setAside)] : []),
    ...(cause ? [words.goesOn] : []),
  ]
}

/** For a terminal. A damaged index is left out, since the command's own refusal names it. */
export const describeHealth = ({ state, repaired }: StoreHealth, timeOf: (time: number) => string): string[] => [
  ...(state !== 'sound' && state !== 'damaged' ? [`${REPAIR_WORDS.en.states[state]} Run "turnback repair".`] : []),
  ...(repaired
    ? [`${wordRepair('en', repaired, timeOf).join(' ')} "turnback repair" checks the store and ends this notice.`]
    : []),
]
