// How `log` words the timeline. Each row begins with the id that "turnback restore" takes to go back to it.
import type { ChangeTotals } from '../contract/files.ts'
import { type Log, lossesOf, NOW, type SnapshotKind, type TimelineRow } from '../contract/history.ts'
import type { RestoreRecord } from '../contract/restores.ts'
import { counted } from '../contract/words/amounts.ts'
import { wordGitMoves } from '../contract/words/git-moves.ts'
import { labelLosses, wordLosses } from '../contract/words/losses.ts'
import { REASON_WORDS } from '../contract/words/reasons.ts'
import { ID_LENGTH } from '../engine/store/snapshots.ts'
import { timeOf } from './output.ts'

const TITLE_CHARS = 100
const SNAPSHOT_NAMES: Partial<Record<SnapshotKind, string>> = {
  baseline: 'First snapshot',
  rescue: 'Saved before a recovery',
  auto: 'Automatic snapshot',
}

function oneLine(text: string): string {
  const characters = Array.from(text.trim().replace(/\s+/g, ' '))
  return characters.slice(0, TITLE_CHARS).join('') + (characters.length > TITLE_CHARS ? '…' : '')
}

const titled = (what: string, name = ''): string => (name ? `${what}: ${oneLine(name)}` : what)

function describeWrite({ kind, rewound, reverted, isDrop }: RestoreRecord): string {
  if (isDrop) return 'Dropped change'
  if (kind === 'revert') return reverted ? `Revert of turn ${reverted.turn}` : 'Revert'
  return kind === 'undo' ? 'Undo' : rewound ? `Rewind to before turn ${rewound.turn}` : 'Restore'
}

function titleOf(row: TimelineRow): string {
  switch (row.kind) {
    case 'turn': {
      const { turn, prompt, trigger } = row.turn
      return titled(`Turn ${turn}`, prompt || (trigger === 'user' ? '' : `(started by ${trigger})`))
    }
    case 'snapshot':
      return titled(SNAPSHOT_NAMES[row.point!.kind] ?? 'Snapshot', row.point!.label)
    case 'restore':
      return titled(describeWrite(row.restore), row.point?.label)
    case 'between':
      return row.git?.length ? wordGitMoves('en', row.git) : 'Changes outside any turn'
  }
}

function describeFiles({ files, added, removed, git }: ChangeTotals): string {
  if (!git?.files) return `${counted(files, 'file')} +${added} -${removed}`
  const edited =
    files > git.files ? `, ${files - git.files} edited +${added - git.added} -${removed - git.removed}` : ''
  return `${counted(git.files, 'file')} changed by git${edited}`
}

function describeTotals(totals: ChangeTotals, row: TimelineRow): string {
  const data = totals.ignored && counted(totals.ignored, 'ignored path')
  if (totals.files > 0) return `${describeFiles(totals)}${data ? `, and ${data}` : ''}`
  if (data) return `${data} changed`
  // A repository, and what was never stored, are in no count.
  return lossesOf(row).length > 0 ? labelLosses('en', lossesOf(row)).toLowerCase() : 'no files changed'
}

function factsOf(row: TimelineRow, titles: ReadonlyMap<string, string>): (string | false | null | undefined)[] {
  const result = row.span && row.span.to !== NOW && `result ${row.span.to}`
  switch (row.kind) {
    case 'turn': {
      const { session, state, gap, prompt } = row.turn
      const [title, label] = [titles.get(session), row.point?.label]
      return [
        gap && `no snapshot (${REASON_WORDS.en.gaps[gap.reason]})`,
        state !== 'completed' && state,
        result,
        label && label !== prompt && `named "${oneLine(label)}"`,
        title && `in "${oneLine(title)}"`,
      ]
    }
    case 'snapshot':
      return []
    case 'restore': {
      const { id, outcome, undone } = row.restore
      const ending = { done: '', nothing: '', partly: 'some paths failed', unfinished: 'unfinished' }[outcome]
      return [ending, undone && 'undone', result, `write ${id}`]
    }
    case 'between':
      return [result]
  }
}

/** By row. A loss stands with the snapshot that can bring it back, where that is listed. */
function describeLosses(rows: readonly TimelineRow[]): Map<TimelineRow, string[]> {
  const lines = new Map<TimelineRow, string[]>()
  for (const row of rows.filter((each) => lossesOf(each).length > 0)) {
    const from = row.span?.from ?? row.point?.id
    const holder = [row, ...rows].find(({ point }) => point && point.id === from)
    const when = holder ? 'After this snapshot: ' : from ? `After snapshot ${from}: ` : ''
    const worded = wordLosses('en', lossesOf(row)).map((line) => `! ${when}${line}`)
    lines.set(holder ?? row, [...(lines.get(holder ?? row) ?? []), ...worded])
  }
  return lines
}

export function describeRows(
  { rows, sessions }: Log,
  totals: ReadonlyMap<string, ChangeTotals>,
  withAutomatic = false,
): string[] {
  const titles = new Map(sessions.map(({ id, title }) => [id, title]))
  const losses = describeLosses(rows)
  return rows.flatMap((row) => {
    const changes = totals.get(row.id)
    const facts = [changes && describeTotals(changes, row), row.point?.pinned && 'pinned', ...factsOf(row, titles)]
    const automatic = withAutomatic && row.kind === 'between' ? (row.automatic ?? []) : []
    const details = [
      facts.filter(Boolean).join(' · '),
      row.kind !== 'between' && wordGitMoves('en', row.git ?? []),
      row.kind === 'turn' && row.turn.reply && `> ${oneLine(row.turn.reply)}`,
      ...automatic.toReversed().map(({ id, time }) => `${id}  ${timeOf(time)}  ${SNAPSHOT_NAMES.auto}`),
      ...(losses.get(row) ?? []),
    ]
    return [
      `${row.point?.id ?? '-'.repeat(ID_LENGTH)}  ${timeOf(row.time)}  ${titleOf(row)}`,
      ...details.filter(Boolean).map((line) => `${' '.repeat(ID_LENGTH)}  ${line}`),
    ]
  })
}
