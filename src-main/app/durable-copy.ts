import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { fs, syncFolder } from '../engine/disk/disk.ts'

/** Resolves once every file is on the disk and reads back equal to its original. `to` must not exist. */
export async function copyDurably(from: string, to: string): Promise<void> {
  await fs.promises.mkdir(to, { mode: 0o700 })
  for (const name of await fs.promises.readdir(from)) {
    const copy = (await fs.promises.stat(join(from, name))).isDirectory() ? copyDurably : copyFile
    await copy(join(from, name), join(to, name))
  }
  await syncFolder(to)
}

async function copyFile(from: string, to: string): Promise<void> {
  await fs.promises.copyFile(from, to, fs.constants.COPYFILE_EXCL)
  const handle = await fs.promises.open(to, 'r+')
  await handle.sync().finally(() => handle.close())
  const [original, copy] = await Promise.all([hashOf(from), hashOf(to)])
  if (original !== copy) throw new Error(`the copy of ${from} differs from it`)
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256')
  await pipeline(fs.createReadStream(file), hash)
  return hash.digest('hex')
}
