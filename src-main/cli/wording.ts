import type { PathState, UnknownReason, UnprotectedPath } from '../contract/files.ts'
import type { FailedPath, PlanWarning, SkippedPath } from '../contract/plan.ts'
import { section } from './output.ts'

const UNKNOWN: Readonly<Record<UnknownReason, string>> = {
  internal: "version control's, DSH's or Turnback's own data",
  excluded: 'excluded by an ignore file or the settings',
  'not-scanned': 'a git-ignored, dependency or cache folder',
  'too-large': 'over the size limit',
  'ignored-large': 'git-ignored and over 1 MiB',
  unreadable: 'unreadable',
  locked: 'locked by another program',
  'bad-ignore-file': 'its ignore file is not readable UTF-8',
  special: 'a pipe, socket or device',
  changing: 'changed every time it was read',
  outside: 'outside the workspace',
}

const SKIPPED: Readonly<Record<SkippedPath['reason'], string>> = {
  'unknown-then': 'not in the snapshot',
  'uncovered-now': 'not covered now',
  'not-empty': 'holds something that stays',
  'ignore-file': 'an ignore file is never overwritten or deleted',
  'left-out': 'left out',
  gone: 'gone, and it was not stored',
}

export const shownPath = (path: string, state: PathState): string => (state.kind === 'folder' ? `${path}/` : path)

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

export function describeWarning(warning: PlanWarning): string {
  switch (warning.kind) {
    case 'git-head-moved':
      return `Warning: git's HEAD has moved from ${warning.then} to ${warning.now}, and a restore does not move it back.`
    case 'different-project':
      return 'Warning: this folder now seems to hold a different project.'
    case 'may-be-moved':
      return 'Warning: something that was not stored is gone. If it was only renamed, leave its new name out with --exclude.'
    case 'newly-excluded':
      return 'Warning: ignore rules keep some paths of the snapshot from being restored; take the rules out of .turnbackignore or the settings to restore them.'
  }
}
