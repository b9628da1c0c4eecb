import { Camera, Flag, MessageSquare, PencilLine, Redo2, ShieldOff, Undo2, type LucideIcon } from 'lucide-react'
import type { TimelineRow } from '../../src-main/contract/history.ts'
import type { RestoreRecord } from '../../src-main/contract/plan.ts'
import type { TimelineStrings } from './strings.ts'

export interface RowDescription {
  readonly icon: LucideIcon
  readonly title: string
  /** What sort of row it is. */
  readonly caption: string
}

export const describeRestore = ({ kind, rewound }: RestoreRecord, t: TimelineStrings): string =>
  kind === 'undo' ? t.undid : rewound ? t.rewoundTo(rewound.turn) : t.restored

export function describeRow(row: TimelineRow, t: TimelineStrings): RowDescription {
  switch (row.kind) {
    case 'turn': {
      const { prompt, trigger, turn, gap } = row.turn
      const title = prompt || (trigger === 'user' ? t.noPrompt : t.startedBy(trigger))
      return { icon: gap ? ShieldOff : MessageSquare, title, caption: t.turn(turn) }
    }
    case 'snapshot':
      return row.point?.kind === 'baseline'
        ? { icon: Flag, title: row.point.label || t.baselineTitle, caption: t.baseline }
        : { icon: Camera, title: row.point?.label || t.unnamed, caption: t.manual }
    case 'restore':
      return {
        icon: row.restore.kind === 'undo' ? Redo2 : Undo2,
        title: describeRestore(row.restore, t),
        caption: row.restore.rescue === null ? t.conversationOnly : t.rescued,
      }
    case 'between':
      return { icon: PencilLine, title: t.between, caption: t.betweenKind }
  }
}

export const isRunning = (row: TimelineRow): boolean => row.kind === 'turn' && row.turn.state === 'running'
