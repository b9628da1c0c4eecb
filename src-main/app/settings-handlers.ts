import type { Refusal } from '../contract/refusal.ts'
import type { Handlers } from '../contract/routes/index.ts'
import type { settingsRoutes } from '../contract/routes/settings.ts'
import { DEFAULT_SETTINGS, type SettingsView } from '../contract/settings.ts'
import { changeSettings, readSettingsFile } from './settings.ts'
import { assertCanMove, moveWanted, type PlacedStore } from './store-location.ts'

export type SettingsRouteName = keyof typeof settingsRoutes

export function settingsHandlers(
  dataFolder: string,
  store: PlacedStore,
  onChange: () => void,
): Handlers<SettingsRouteName> {
  const problemWith = (target: string | null): Refusal | null =>
    store.failedMove?.target === target ? store.failedMove.why.refusal : null

  function view(): SettingsView {
    const { global, workspaces } = readSettingsFile(dataFolder)
    const movesTo = moveWanted(dataFolder, store.folder, global.dataFolder ?? null)
    return {
      defaults: DEFAULT_SETTINGS,
      global,
      workspaces: Object.fromEntries([...workspaces].map(([folder, { overrides }]) => [folder, overrides])),
      store: { folder: store.folder, movesTo, problem: problemWith(movesTo) },
    }
  }

  return {
    'settings/read': async () => view(),
    async 'settings/change'(change) {
      const chosen = change.unset.includes('dataFolder') ? null : change.set.dataFolder
      if (change.workspace === undefined && chosen !== undefined) {
        const target = moveWanted(dataFolder, store.folder, chosen)
        if (target !== null) assertCanMove(store.folder, target)
      }
      changeSettings(dataFolder, change)
      onChange()
      return view()
    },
  }
}
