// Why a path is not covered or not restored, for the command line and for cards in DSH.
import type { UnknownReason } from './files.ts'
import type { SkippedPath } from './plan.ts'

export const UNKNOWN: Readonly<Record<UnknownReason, string>> = {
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

export const SKIPPED: Readonly<Record<SkippedPath['reason'], string>> = {
  'unknown-then': 'not in the snapshot',
  'uncovered-now': 'not covered now',
  'not-empty': 'holds something that stays',
  'ignore-file': 'an ignore file is never overwritten or deleted',
  'left-out': 'left out',
  shared: "a change stays, since it may be someone else's",
  gone: 'gone, and it was not stored',
}
