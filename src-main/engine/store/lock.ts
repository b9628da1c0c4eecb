import { join } from 'node:path'
import { errorCode } from '../disk/disk.ts'
import { Connection } from './database.ts'
import { nameWriteFault } from './room.ts'

export interface OwnerLock {
  release(): Promise<void>
}

/**
 * Makes this process the store's owner, or resolves to null while another is. The lock is an open exclusive
 * transaction on an empty database, so the operating system frees it however the process ends. Only SQLite may open
 * the file: on POSIX, closing any other handle to it frees the lock too.
 */
export async function tryLock(dataFolder: string): Promise<OwnerLock | null> {
  let connection: Connection | undefined
  try {
    connection = await Connection.open(join(dataFolder, 'owner.lock'))
    await connection.script('PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
    return { release: connection.close.bind(connection) }
  } catch (error) {
    await connection?.close()
    if (errorCode(error) === 'SQLITE_BUSY') return null
    throw nameWriteFault(error, dataFolder)
  }
}
