import { errorCode, isWindows } from './disk.ts'

/** The pauses between tries of a locked file. A virus scanner can hold a new file for two seconds. */
export const LOCK_PAUSES_MS = [10, 20, 40, 80, 150, 300, 600, 1000]

/** Windows reports sharing and range locks as EBUSY. Linux reports a lease, such as Samba's, as EAGAIN. */
export const isLocked = (error: unknown): boolean => ['EBUSY', 'EAGAIN', 'ETXTBSY'].includes(errorCode(error) ?? '')

/** Windows denies a rename over an open file with the code that it has for a missing right. */
export const isLockedOrDenied = (error: unknown): boolean => isWindows && errorCode(error) === 'EPERM'
