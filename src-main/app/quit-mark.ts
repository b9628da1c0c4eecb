// While this file exists, the plugin does not start the app.
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

export const markQuit = (dataFolder: string): void => writeFileSync(join(dataFolder, 'quit'), '')

export const clearQuit = (dataFolder: string): void => rmSync(join(dataFolder, 'quit'), { force: true })

export const hasQuit = (dataFolder: string): boolean => existsSync(join(dataFolder, 'quit'))
