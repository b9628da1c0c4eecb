import { chmodSync, mkdirSync } from 'node:fs'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import envPaths from 'env-paths'
import { version } from '../../package.json'
import type { PairingFile } from '../contract/dsh.ts'
import { Refused } from '../contract/refusal.ts'
import { expandHome } from './home-path.ts'
import { launchOf } from './launch.ts'

/** Where this copy of the app and its data are. */
export interface Installation {
  readonly version: string
  readonly dataFolder: string
  /** The DSH home to use when none is named. */
  readonly dshHome: string
  readonly workerFolder: URL
  readonly windowFolder: string
  readonly preloadFile: string
  readonly pluginFolder: string
  readonly launch: PairingFile['launch']
}

/**
 * `entry` is the `import.meta.url` of an entry file, since shared code is built into another folder.
 * `backgroundArgs` are the script and the arguments that start the app unseen.
 */
export function locateInstallation(entry: string, backgroundArgs: readonly string[]): Installation {
  const dataFolder = resolve(process.env.TURNBACK_HOME || envPaths('turnback', { suffix: '' }).data)
  return {
    version,
    dataFolder,
    dshHome: expandHome(process.env.DSH_HOME?.trim() || '~/.dsh'),
    workerFolder: new URL('./', entry),
    windowFolder: fileURLToPath(new URL('../renderer', entry)),
    preloadFile: fileURLToPath(new URL('../preload/index.cjs', entry)),
    pluginFolder: fileURLToPath(new URL('../../plugin', entry)),
    launch: launchOf(backgroundArgs, dataFolder),
  }
}

export function prepareDataFolder(dataFolder: string): void {
  try {
    mkdirSync(dataFolder, { recursive: true, mode: 0o700 })
    chmodSync(dataFolder, 0o700)
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    throw new Refused(
      'bad-settings',
      `Turnback cannot keep its data in ${dataFolder} (${code}); set TURNBACK_HOME to a folder that you can write to.`,
    )
  }
}
