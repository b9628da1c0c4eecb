import { join } from 'node:path'
import { Refused } from '../contract/refusal.ts'
import { type Settings, settingsSchema } from '../contract/settings.ts'
import { readJsonFile } from '../link/json-file.ts'
import { describeIssue } from '../link/validation.ts'

// A misspelt name is refused too: passing over it would store what the user meant to exclude.
const settingsFile = settingsSchema.strict().prefault({})

/** Read at each use, so that an edit needs no restart. */
export function readSettings(dataFolder: string): Settings {
  const file = join(dataFolder, 'settings.json')
  const parsed = settingsFile.safeParse(readSettingsFile(file))
  if (!parsed.success)
    throw new Refused('bad-settings', `A setting in ${file} is wrong (${describeIssue(parsed.error)}).`)
  return parsed.data
}

/** For what must go on while the file is wrong. Captures do not, and they name the fault. */
export function readSettingsOrDefaults(dataFolder: string): Settings {
  try {
    return readSettings(dataFolder)
  } catch (error) {
    if (error instanceof Refused) return settingsSchema.parse({})
    throw error
  }
}

function readSettingsFile(file: string): unknown {
  try {
    return readJsonFile(file)
  } catch (error) {
    const cause = (error as Error).message.replace(/\s+/g, ' ')
    throw new Refused('bad-settings', `${file} cannot be read as JSON in UTF-8 (${cause}).`)
  }
}
