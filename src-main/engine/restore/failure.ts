import type { FailedPath, FailureReason } from '../../contract/plan.ts'
import { errorCode } from '../disk/disk.ts'
import { isContentDamage } from '../store/content.ts'

const MESSAGES: Record<Exclude<FailureReason, 'io' | 'no-rescue'>, string> = {
  blocked: 'Something that must stay is in the way.',
  changed: 'It changed after it was rescued, so it was left alone.',
  damaged: 'Its stored copy is damaged, so it was not written.',
  permission: 'Permission to change it was denied.',
  locked: 'Another program has it locked.',
  'disk-full': 'The disk is full.',
  vanished: 'The folder that holds it is gone, or is now a link.',
  'bad-name': 'This system cannot hold a file of that name.',
  cancelled: 'The restore was stopped before it got here.',
}

const REASONS: Record<string, keyof typeof MESSAGES> = {
  EACCES: 'permission',
  EPERM: 'permission',
  EROFS: 'permission',
  EBUSY: 'locked',
  ETXTBSY: 'locked',
  ENOSPC: 'disk-full',
  EDQUOT: 'disk-full',
  ENOENT: 'vanished',
  ENOTDIR: 'vanished',
  ENOTEMPTY: 'blocked',
  EEXIST: 'blocked',
  EISDIR: 'blocked',
  ENAMETOOLONG: 'bad-name',
  EILSEQ: 'bad-name',
}

/** Fails one path, and lets the restore go on with the others. */
export class PathFailure extends Error {
  readonly reason: keyof typeof MESSAGES

  constructor(reason: keyof typeof MESSAGES) {
    super(MESSAGES[reason])
    this.reason = reason
  }
}

export function failureOf(path: string, error: unknown): FailedPath {
  const reason =
    error instanceof PathFailure ? error.reason : isContentDamage(error) ? 'damaged' : REASONS[errorCode(error) ?? '']
  if (reason) return { path, reason, message: MESSAGES[reason] }
  return { path, reason: 'io', message: `The system reported ${errorCode(error) ?? String(error)}.` }
}
