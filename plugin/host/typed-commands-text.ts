// The lines of a command's card. A closed card shows only their start, so the first one says what matters.
import type { CleanupPreview, Outcome, PathNote, Point, Preview, Status } from './service-types.ts'

/** Each card stays in the session's log for good. */
const MAX_LISTED = 200

export const STOP_ADVICE = 'Add --stop to stop the agents at work.'

/** A name or prompt cannot start a line of its own, or reorder the text around it. */
export const cardText = (lines: readonly string[]): string =>
  lines
    .filter(Boolean)
    .map((line) =>
      line.replace(/[\p{Cc}\p{Bidi_C}\p{Zl}\p{Zp}]/gu, (hidden) => `\\u{${hidden.charCodeAt(0).toString(16)}}`),
    )
    .join('\n')

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`

export const size = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`

const capped = (lines: string[]): string[] =>
  lines.length > MAX_LISTED ? [...lines.slice(0, MAX_LISTED), `… and ${lines.length - MAX_LISTED} more`] : lines

const noted = (label: string, notes: readonly PathNote[]): string[] =>
  capped(notes.map(({ path, reason }) => `${label} ${path} (${reason})`))

export const describePoints = (points: readonly Point[]): string[] => [
  points.length > 0 ? `${count(points.length, 'turn')}. Preview a rewind with /rewind <turn>` : 'No turns yet.',
  ...capped(
    points.toReversed().map(({ turn, prompt, trigger, gap }) => {
      const label = prompt.replace(/\s+/g, ' ').replace(/^(.{60}).+/u, '$1…') || `(${trigger})`
      return `${turn}. ${gap ? `[no snapshot: ${gap}] ` : ''}${label}`
    }),
  ),
]

export const describePreview = (turn: number, preview: Preview): string[] => [
  preview.canRestore
    ? `Rewinding turn ${turn} changes ${count(preview.changes.length, 'path')}.`
    : `Turn ${turn} has no snapshot, so the files stay.`,
  preview.canBranch ? '' : 'This DSH cannot branch, so the conversation stays.',
  ...preview.warnings.map((kind) => `Warning: ${kind}`),
  `Confirm within 5 minutes: /rewind ${turn} --confirm ${preview.token}`,
  preview.working ? STOP_ADVICE : '',
  ...capped(
    preview.changes.map(
      ({ path, action }, index) =>
        `${index + 1}. ${action} ${path}${path.startsWith('/') ? ` (only with --outside ${index + 1})` : ''}`,
    ),
  ),
  ...noted('Cannot restore', preview.failed),
  ...noted('Left alone', preview.skipped),
]

export const describeOutcome = ({ session, restored, deleted, skipped, failed, notCarried }: Outcome): string[] => [
  `${failed.length > 0 ? `${failed.length} failed, ` : ''}${restored.length} restored, ${deleted.length} deleted.`,
  session ? `Continue in ${session}` : '',
  ...notCarried.map((name) => `Subagent not carried: ${name}`),
  ...noted('Failed', failed),
  ...noted('Left alone', skipped),
]

export const describeStatus = ({ turns, gaps, partial, ...status }: Status): string[] => [
  `${turns - gaps.length} of ${count(turns, 'turn')} protected.`,
  gaps.length > 0 ? `Turns with no snapshot: ${gaps.join(', ')}` : '',
  partial.length > 0 ? `Only partly protected: ${partial.join(', ')}` : '',
  status.damaged > 0 ? 'The store is damaged; run "turnback verify".' : '',
  `Store: ${count(status.snapshots, 'snapshot')}, ${size(status.bytesOnDisk)} of ${size(status.limit)}.`,
  ...noted('Unprotected', status.unprotected),
]

export const describeCleanup = ({ snapshots, bytes, token }: CleanupPreview): string[] => [
  `Clean-up removes ${count(snapshots, 'snapshot')} and frees about ${size(bytes)}.`,
  `Confirm: /rewind cleanup --confirm ${token}`,
]
