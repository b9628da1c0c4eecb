// What the window, DSH's turn row and the command line say of a turn that lost something.
import type { Loss } from '../losses.ts'
import { nameOf, parentOf } from '../paths.ts'
import { type Language, PLAN_WORDS, wordFor } from './plan.ts'

type Of<Kind extends Loss['kind']> = Loss & { readonly kind: Kind }

interface LossWords {
  /** For a badge, by the kind of the first loss. */
  readonly labels: Readonly<Record<Loss['kind'], string>>
  /** Adds to what a plan says of a path that was not held. */
  readonly beyondHelp: (loss: string) => string
  readonly repository: (loss: Of<'repository'>) => string
  /** `place` is empty for the workspace's own repository. */
  readonly ref: (loss: Of<'branch' | 'tag' | 'stash'>, place: string) => string
  readonly more: (count: number) => string
}

const WORDS: Readonly<Record<Language, LossWords>> = {
  en: {
    labels: {
      file: 'Data lost',
      folder: 'Data lost',
      more: 'Data lost',
      repository: 'Repository lost',
      branch: 'Git branch lost',
      tag: 'Tag lost',
      stash: 'Stash lost',
    },
    beyondHelp: (loss) => `${loss} Turnback cannot undo that.`,
    repository({ path, fate, canComeBack }) {
      const help = `Turnback can bring it back${fate === 'damaged' ? ' once you move it aside' : ''}.`
      return `The repository ${path} is ${fate}. ${canComeBack ? help : 'Turnback has no whole copy of it, so it cannot bring it back.'}`
    },
    ref({ kind, name, fate, canComeBack }, place) {
      const subject = `${name ? `The git ${kind} “${name}”` : `A git ${kind}`}${place && ` in ${place}`}`
      const event = fate === 'gone' ? 'is gone' : 'was moved away from its last commit'
      return `${subject} ${event}. ${canComeBack ? 'Turnback can bring it back.' : 'Turnback has no whole copy of the repository, so it may not come back.'}`
    },
    more: (count) => (count === 1 ? 'One more loss is not listed.' : `${count} more losses are not listed.`),
  },
  zh: {
    labels: {
      file: '数据丢失',
      folder: '数据丢失',
      more: '数据丢失',
      repository: '仓库丢失',
      branch: 'Git 分支丢失',
      tag: '标签丢失',
      stash: '贮藏丢失',
    },
    beyondHelp: (loss) => `${loss}Turnback 无法找回。`,
    repository({ path, fate, canComeBack }) {
      const help = `${fate === 'damaged' ? '将它移开后，' : ''}Turnback 可以找回它。`
      return `仓库 ${path} ${fate === 'gone' ? '已不存在' : '已损坏'}。${canComeBack ? help : 'Turnback 没有它的完整副本，因此无法找回。'}`
    },
    ref({ kind, name, fate, canComeBack }, place) {
      const noun = { branch: '分支', tag: '标签', stash: '贮藏' }[kind]
      const subject = `${place && `${place} 中的 `}Git ${noun}${name && `“${name}”`}`
      const event = fate === 'gone' ? '已不存在' : '已被移离它原来的最新提交'
      return `${subject}${event}。${canComeBack ? 'Turnback 可以找回它。' : 'Turnback 没有该仓库的完整副本，因此可能无法找回。'}`
    },
    more: (count) => `另有 ${count} 项损失未列出。`,
  },
}

/** Whole sentences: what went, and whether Turnback can bring it back. */
function wordLoss(language: Language, loss: Loss): string {
  const words = WORDS[language]
  switch (loss.kind) {
    case 'file':
    case 'folder': {
      const path = loss.kind === 'folder' ? `${loss.path}/` : loss.path
      const { rows, unknown } = PLAN_WORDS[language]
      return words.beyondHelp(rows.loss(loss.fate, path, [wordFor(unknown, loss.reason)]))
    }
    case 'repository':
      return words.repository(loss)
    case 'more':
      return words.more(loss.count)
    default:
      return words.ref(loss, nameOf(loss.path) === '.git' ? parentOf(loss.path) : loss.path)
  }
}

/** At most `most` lines, of which the last counts the rest. */
export function wordLosses(language: Language, losses: readonly Loss[], most = Infinity): string[] {
  if (losses.length <= most) return losses.map((loss) => wordLoss(language, loss))
  const count = losses.slice(most - 1).reduce((sum, loss) => sum + (loss.kind === 'more' ? loss.count : 1), 0)
  return [...wordLosses(language, losses.slice(0, most - 1)), WORDS[language].more(count)]
}

export const labelLosses = (language: Language, [first]: readonly Loss[]): string =>
  WORDS[language].labels[first?.kind ?? 'more']
