import { existsSync, statSync } from 'node:fs'
import { Refused } from '../contract/refusal.ts'

/** For a workspace with no history, so that a mistyped folder is not reported as merely empty. */
export function assertFolder(path: string): void {
  if (!existsSync(path) || !statSync(path).isDirectory())
    throw new Refused('missing-folder', `There is no folder ${path}.`)
}
