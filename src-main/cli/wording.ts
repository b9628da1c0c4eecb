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
}

export const shownPath = (path: string, state: PathState): string => (state.kind === 'folder' ? `${path}/` : path)

export const describeUnprotected = (paths: readonly UnprotectedPath[]): string[] =>
  section(
    'Not protected:',
    paths.map(({ path, reason }) => `${path} (${UNKNOWN[reason]})`),
  )

export const describeSkipped = (paths: readonly SkippedPath[]): string[] =>
  section(
    'Left alone:',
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
  }
}
