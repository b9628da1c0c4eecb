// While this file exists, the plugin does not start the app.
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

export const markQuit = (dataFolder: string): void => writeFileSync(join(dataFolder, 'quit'), '')

export const clearQuit = (dataFolder: string): void => rmSync(join(dataFolder, 'quit'), { force: true })
