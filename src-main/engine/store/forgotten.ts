import { isOutside } from '../../contract/paths.ts'
import type { Forgetting } from '../../contract/storage.ts'
import { absoluteOf, workspacePathOf } from '../disk/disk.ts'
import { type Reader, selectJson, type Transaction } from './database.ts'

/** One file or folder, as one workspace names it. */
export interface Named {
  readonly workspace: number
  readonly path: string
}

// '0' is the character after '/'.
const BELOW = "workspace = $workspace AND path > $path || '/' AND path < $path || '0'"
const ITSELF = 'workspace = $workspace AND path = $path'

export const forgottenPaths = (reader: Reader, workspace: number): Promise<string[]> =>
  selectJson(reader, 'path ORDER BY path', 'FROM forgotten WHERE workspace = ?', [workspace])

/** One hash for each stored version, and '' for a version that has no content of its own. */
export async function storedVersions(reader: Reader, { workspace, path }: Named): Promise<string[]> {
  const from = (table: string): Promise<string[]> =>
    selectJson(
      reader,
      "iif(size > 0, lower(hex(hash)), '')",
      `FROM ${table} WHERE kind IN ('file', 'link') AND ((${ITSELF}) OR (${BELOW}))`,
      {
        $workspace: workspace,
        $path: path,
      },
    )
  return [...(await from('versions')), ...(await from('pre_images'))]
}

export function pathsHolding(
  reader: Reader,
  hashes: readonly string[],
): Promise<(Forgetting['copies'][number] & { id: number })[]> {
  return reader.all(
    `SELECT DISTINCT id, workspaces.path AS workspace, held.path
     FROM (SELECT workspace, path, hash FROM versions UNION ALL SELECT workspace, path, hash FROM pre_images) AS held
     JOIN workspaces ON id = held.workspace WHERE hash IN (SELECT unhex(value) FROM json_each(?))`,
    [JSON.stringify(hashes)],
  )
}

/** The path becomes unknown, never absent, so that no restore takes it for something to delete. */
export async function erasePath(transaction: Transaction, { workspace, path }: Named): Promise<void> {
  for (const statement of [
    `DELETE FROM versions WHERE ${BELOW}`,
    `UPDATE versions SET kind = 'unknown', detail = 'excluded', mode = NULL, size = NULL, hash = NULL,
       mtime = NULL, ctime = NULL, inode = NULL WHERE ${ITSELF}`,
    `DELETE FROM pre_images WHERE (${ITSELF}) OR (${BELOW})`,
    `DELETE FROM watched WHERE (${ITSELF}) OR (${BELOW})`,
    'INSERT OR IGNORE INTO forgotten VALUES ($workspace, $path)',
  ]) {
    await transaction.run(statement, { $workspace: workspace, $path: path })
  }
}

export const liftForgetting = (transaction: Transaction, { workspace, path }: Named): Promise<void> =>
  transaction.run(`DELETE FROM forgotten WHERE ${ITSELF}`, { $workspace: workspace, $path: path })

/** A new workspace around or inside an older one must not store what was forgotten there. */
export async function inheritForgotten(transaction: Transaction, root: string): Promise<void> {
  const all = await transaction.all<{ root: string; path: string }>(
    'SELECT workspaces.path AS root, forgotten.path FROM forgotten JOIN workspaces ON id = workspace',
  )
  for (const each of all) {
    const path = workspacePathOf(root, absoluteOf(each.root, each.path))
    if (path === '' || isOutside(path)) continue
    await transaction.run('INSERT OR IGNORE INTO forgotten SELECT id, ? FROM workspaces WHERE path = ?', [path, root])
  }
}
