import type { AuthorLabel } from '../contract/authors.ts'
import type { Conflict, ConflictReason } from '../contract/conflicts.ts'
import type { PathState, UnprotectedPath } from '../contract/files.ts'
import type { FailedPath, PlanWarning, SkippedPath } from '../contract/plan.ts'
import { SKIPPED, UNKNOWN } from '../contract/reason-words.ts'
import { section } from './output.ts'

export const shownPath = (path: string, state: PathState): string => (state.kind === 'folder' ? `${path}/` : path)

const AUTHORS: Readonly<Record<AuthorLabel, string>> = {
  'this-session': 'this session',
  subagent: 'its subagent',
  'other-session': 'another session',
  outside: 'outside DSH',
  turnback: 'Turnback',
  uncertain: 'uncertain',
}

export const describeLabels = (labels: readonly AuthorLabel[]): string =>
  labels.map((label) => AUTHORS[label]).join(', ')

export const describeUnprotected = (paths: readonly UnprotectedPath[]): string[] =>
  section(
    'Not protected:',
    paths.map(({ path, reason }) => `${path} (${UNKNOWN[reason]})`),
  )

export const describeSkipped = (paths: readonly SkippedPath[]): string[] =>
  section(
    'Not restored:',
    paths.map(({ path, reason, cause }) => `${path} (${SKIPPED[reason]}${cause ? `: ${UNKNOWN[cause]}` : ''})`),
  )

export const describeFailed = (heading: string, paths: readonly FailedPath[]): string[] =>
  section(
    heading,
    paths.map(({ path, message }) => `${path}: ${message}`),
  )

const CONFLICTS: Record<ConflictReason, string> = {
  lines: 'later work changed the same lines',
  binary: 'it changed since, and cannot be merged as text',
  'too-large': 'it changed since, and is too large to merge',
  link: 'the link was pointed elsewhere since',
  mode: 'its permissions changed since',
  'edited-since': 'it would be deleted, but was edited since',
  'deleted-since': 'it was deleted since',
  'created-since': 'something else has its name now',
  kind: 'it has been more than one of file, folder and link',
}

export function describeConflicts(conflicts: readonly Conflict[]): string[] {
  if (conflicts.length === 0) return []
  const lines = conflicts.map(({ path, reason, hunks }) => {
    const places = hunks.length > 0 ? `, at ${hunks.map(({ line }) => line).join(', ')}` : ''
    return `${path} (${CONFLICTS[reason]}${places})`
  })
  return [
    ...section('Conflicts:', lines),
    'Settle each with --keep, --take-back or --both PATH, or in the window; --exclude PATH leaves it out.',
  ]
}

export function describeWarning(warning: PlanWarning): string {
  switch (warning.kind) {
    case 'git-head-moved':
      return `Warning: git's HEAD has moved from ${warning.then} to ${warning.now}, and a restore does not move it back.`
    case 'different-project':
      return 'Warning: this folder now seems to hold a different project.'
    case 'may-be-moved':
      return 'Warning: something that was not stored is gone. If it was only renamed, leave its new name out with --exclude.'
    case 'others-work':
      return "Warning: this takes back changes that are not, or may not be, this session's. Keep a path with --exclude."
    case 'newly-excluded':
      return 'Warning: ignore rules keep some paths of the snapshot from being restored; take the rules out of .turnbackignore or the settings to restore them.'
  }
}
