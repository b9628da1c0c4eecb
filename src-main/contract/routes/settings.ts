import { z } from 'zod'
import { settingName, type SettingsView, someSettings } from '../settings.ts'
import { absolutePath, nothing, returns } from './route.ts'

/** Both are refused with `bad-settings` while the file is wrong, and leave it as it is. */
export const settingsRoutes = {
  'settings/read': returns<SettingsView>()('token', nothing),
  /** Changes the global settings, or the overrides of the folder `workspace`. What it does not name stays. */
  'settings/change': returns<SettingsView>()(
    'owner',
    z.strictObject({
      workspace: absolutePath.optional(),
      set: someSettings.default({}),
      unset: z.array(settingName).default([]),
    }),
  ),
}
