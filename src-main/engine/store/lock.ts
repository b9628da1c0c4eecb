import { join } from 'node:path'
import { promisify } from 'node:util'
import sqlite3 from 'sqlite3'
import { nameWriteFault } from './room.ts'

export interface OwnerLock {
  release(): Promise<void>
}

/**
 * Makes this process the store's owner, or resolves to null while another is. The lock is an open exclusive
 * transaction on an empty database, so the operating system frees it however the process ends.
 */
export async function tryLock(dataFolder: string): Promise<OwnerLock | null> {
  const database = await new Promise<sqlite3.Database>((resolve, reject) => {
    const opened = new sqlite3.Database(join(dataFolder, 'owner.lock'), (error) =>
      error ? reject(nameWriteFault(error, dataFolder)) : resolve(opened),
    )
  })
  const release = promisify(database.close.bind(database))
  database.configure('busyTimeout', 0)
  try {
    await promisify(database.exec.bind(database))('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
    return { release }
  } catch (error) {
    await release()
    if ((error as { code?: string }).code === 'SQLITE_BUSY') return null
    throw nameWriteFault(error, dataFolder)
  }
}
