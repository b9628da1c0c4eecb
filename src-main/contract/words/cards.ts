// The lines of a typed command's card in DSH. A closed card shows only their start, so the first says what matters.
import { isOutside } from '../paths.ts'
import { leftoversOf } from '../plan-rows.ts'
import { isOffer } from '../plan.ts'
import type { Parsed } from '../routes/index.ts'
import { counted, sizeOf } from './amounts.ts'
import { notesOnCleaned, notesOnCleanup } from './cleanup.ts'
import { nameOfSkip, notesOnSkip, wordLoss, wordStanding } from './leftovers.ts'
import { ENGLISH, typedWarning, wordFor } from './plan.ts'
import { REASON_WORDS } from './reasons.ts'
import { isAmiss, typedRepositories } from './repositories.ts'
import { STARTERS } from './starters.ts'

type Card = Parsed<'cards/word'>
type Value<Name extends Card['card']> = Extract<Card, { card: Name }>['value']

/** Each card stays in the session's log for good. */
const MAX_LISTED = 200

/** "No snapshot" comes just before it. */
const GAPS = { ...REASON_WORDS.en.gaps, deleted: 'deleted' }

function listed<Item>(items: readonly Item[], describe: (item: Item) => string): string[] {
  const lines = items.slice(0, MAX_LISTED).map(describe)
  return items.length > MAX_LISTED ? [...lines, `… and ${items.length - MAX_LISTED} more`] : lines
}

type Skipped = Value<'leftovers'>['skipped']

const losses = (skipped: Skipped): string[] => listed(leftoversOf(skipped).losses, (loss) => wordLoss(ENGLISH, loss))

function leftAlone(skipped: Skipped): string[] {
  const { left, standing } = leftoversOf(skipped)
  return [
    ...listed(left, (skip) => `Left alone ${nameOfSkip(skip)} (${notesOnSkip(ENGLISH, skip).join(', ')})`),
    ...wordStanding(ENGLISH, standing),
  ]
}

function nameOf({ prompt, trigger }: Value<'points'>[number]): string {
  const start = prompt.replace(/\s+/g, ' ').replace(/^(.{60}).+/u, '$1…')
  if (start.trim()) return start
  return trigger === 'user' ? '(no prompt)' : `(started by ${STARTERS.get(trigger)?.[0] ?? trigger})`
}

export const wordPoints = (points: Value<'points'>): string[] => [
  points.length > 0 ? `${counted(points.length, 'turn')}. Preview a rewind with /rewind <turn>` : 'No turns yet.',
  ...listed(
    points.toReversed(),
    (point) => `${point.turn}. ${point.gap ? `[no snapshot: ${wordFor(GAPS, point.gap)}] ` : ''}${nameOf(point)}`,
  ),
]

/** Others' work comes first, where a long list is not cut. Each line keeps the numbers that `--skip` takes. */
function describeChanges({ changes, groups, othersWork }: Value<'preview'>): string[] {
  const others = new Set(othersWork)
  const starts = new Map(groups.map((group) => [group.first, group]))
  const rows: { line: string; isOthers: boolean; isData: boolean }[] = []
  for (let first = 0, last; first < changes.length; first = last + 1) {
    const group = starts.get(first)
    last = Math.max(group?.last ?? first, first)
    const { path, action } = group ?? changes[first]!
    const numbers = last > first ? `${first + 1}-${last + 1}` : `${first + 1}`
    const isOthers = changes.slice(first, last + 1).some((change) => others.has(change.path))
    const notes = [
      group?.about,
      isOthers && "may not be this session's",
      isOutside(path) && `only with --outside ${numbers}`,
    ]
    const line = [`${numbers}. ${action} ${path}`, ...notes.flatMap((note) => (note ? `(${note})` : []))].join(' ')
    rows.push({ line, isOthers, isData: changes[first]!.data === true })
  }
  const linesOf = (isData: boolean): string[] =>
    listed(
      rows.filter((row) => row.isData === isData).toSorted((a, b) => Number(b.isOthers) - Number(a.isOthers)),
      ({ line }) => line,
    )
  const data = linesOf(true)
  return [...linesOf(false), ...(data.length > 0 ? [`${ENGLISH.rows.data}:`] : []), ...data]
}

export const wordPreview = (turn: number, preview: Value<'preview'>): string[] =>
  [
    preview.canRestore
      ? `Rewinding turn ${turn} changes ${counted(preview.changes.length, 'path')}${preview.repositories?.some(isAmiss) ? ', and does not repair the repository' : ''}.`
      : `Turn ${turn} has no snapshot, so the files stay.`,
    ...losses(preview.skipped),
    preview.canBranch ? '' : 'This DSH cannot branch, so the conversation stays.',
    ...typedRepositories(preview.repositories ?? [], preview.snapshot),
    ...preview.warnings.map((kind) => typedWarning({ kind }, '--skip')),
    `Confirm within 5 minutes: /rewind ${turn} --confirm ${preview.token}`,
    preview.working ? 'Add --stop to stop the agents at work.' : '',
    ...describeChanges(preview),
    ...listed(preview.failed, ({ path, message }) => `Cannot restore ${path}: ${message}`),
    ...leftAlone(preview.skipped),
    preview.skipped.some(isOffer)
      ? 'Some paths are left alone only by default. To include one, press Rewind and tick it.'
      : '',
  ].filter(Boolean)

export const wordLeftovers = ({
  skipped,
  failed,
  notCarried,
  repositories = [],
  snapshot,
}: Value<'leftovers'>): string[] => [
  ...losses(skipped),
  ...typedRepositories(repositories, snapshot, true),
  ...listed(notCarried, (name) => `Subagent left in the original session: ${name}`),
  ...listed(failed, ({ path, message }) => `Failed ${path}: ${message}`),
  ...leftAlone(skipped),
]

export const wordStatus = ({ turns, gaps, partial, ...status }: Value<'status'>): string[] =>
  [
    `${turns - gaps.length} of ${counted(turns, 'turn')} protected.`,
    gaps.length > 0 ? `Turns with no snapshot: ${gaps.join(', ')}` : '',
    partial.length > 0 ? `Only partly protected: ${partial.join(', ')}` : '',
    status.damaged > 0 ? 'The store is damaged; run "turnback verify".' : '',
    `Store: ${counted(status.snapshots, 'snapshot')}, ${sizeOf(status.bytesOnDisk)} of ${sizeOf(status.limit)}.`,
    ...listed(
      status.unprotected.filter(({ reason }) => reason !== 'not-scanned'),
      ({ path, reason }) => `Unprotected ${path} (${wordFor(ENGLISH.unknown, reason)})`,
    ),
    ...wordStanding(
      ENGLISH,
      status.unprotected.flatMap(({ path, reason }) => (reason === 'not-scanned' ? path : [])),
    ),
  ].filter(Boolean)

export const wordCleanup = ({ snapshots, token, ...preview }: Value<'cleanup'>): string[] => [
  `Clean-up removes ${counted(snapshots, 'snapshot')}${preview.bytes > 0 ? ` and frees about ${sizeOf(preview.bytes)}` : ''}.`,
  `Confirm: /rewind cleanup --confirm ${token}`,
  ...notesOnCleanup('en', preview),
]

export const wordCleaned = (result: Value<'cleaned'>): string[] => [
  `Removed ${counted(result.removedSnapshots, 'snapshot')} and freed ${sizeOf(result.freedBytes)}.`,
  ...notesOnCleaned('en', result),
]

/** For the `cards/word` route. */
export function wordCard(card: Card): string[] {
  switch (card.card) {
    case 'points':
      return wordPoints(card.value)
    case 'preview':
      return wordPreview(card.turn, card.value)
    case 'leftovers':
      return wordLeftovers(card.value)
    case 'status':
      return wordStatus(card.value)
    case 'cleanup':
      return wordCleanup(card.value)
    case 'cleaned':
      return wordCleaned(card.value)
  }
}

/** `flags` are those that were typed, and must be typed again. */
export function wordRedoPreview(
  { token, working, changes, othersWork }: Value<'preview'>,
  flags: readonly string[],
): string[] {
  const others = new Set(othersWork)
  return [
    'Nothing is changed yet, because this redo would remove later work that is not this session’s.',
    `Confirm within 5 minutes: ${['/redo', ...flags, '--confirm', token].join(' ')}`,
    'Add --skip <path> for each path that you want to keep.',
    ...(working ? ['Add --stop to stop the agents at work.'] : []),
    ...listed(
      changes.toSorted((a, b) => Number(others.has(b.path)) - Number(others.has(a.path))),
      ({ path, action }) => `${action} ${path}${others.has(path) ? " (may not be this session's)" : ''}`,
    ),
  ]
}

export const wordOthersWork = (paths: readonly string[]): string[] =>
  paths.length === 0
    ? []
    : [
        ...listed(paths, (path) => `Took back work that may not be this session's: ${path}`),
        'To bring it back, press Undo in Turnback’s window, or run "turnback undo" in the folder.',
      ]
