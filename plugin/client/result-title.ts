import type { RestoreResult } from '../../src-main/contract/plan.ts'
import { isRecovery, type Target } from './rewind-flow.ts'
import { planWords, type Translate } from './strings.ts'

/** A write in which every path failed has the outcome `partly`, and has changed nothing either. */
export const hasChangedFiles = ({ restored, deleted }: RestoreResult): boolean => restored.length + deleted.length > 0

/** What DSH's dialog calls a finished write. */
export function resultTitle(t: Translate, target: Target, result: RestoreResult): string {
  const { outcome, open, skipped } = result
  if (isRecovery(target)) {
    const what = planWords(t).kinds[target.kind]
    return t(outcome === 'partly' ? 'recover.unfinished' : `recover.${target.action}.done`, { what })
  }
  if (outcome !== 'done' && !open && !hasChangedFiles(result)) return t('done.nothing')
  if ('revert' in target) {
    const isWhole = outcome === 'done' && !skipped.some(({ reason }) => reason === 'left-out' || reason === 'shared')
    return t(isWhole ? 'revert.done' : 'revert.partly', { turn: target.revert })
  }
  if (outcome === 'partly') return t('done.partly')
  if ('undo' in target) return t('undo.done')
  return open && 'turn' in target
    ? t('done.title', { turn: target.turn })
    : t('recover.finish.done', { what: planWords(t).kinds.restore })
}
