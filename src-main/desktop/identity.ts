import { app } from 'electron'

/** The installer gives its shortcuts the same one. */
export const APP_ID = 'org.turnback.Turnback'

export function declareIdentity(version: string): void {
  // Linux has no defaults for these, and a clone on macOS would show Electron's.
  app.setAboutPanelOptions({ applicationName: 'Turnback', applicationVersion: version })
  // The taskbar groups a window with its pinned shortcut by this, and it names the login item.
  if (process.platform === 'win32' && app.isPackaged) app.setAppUserModelId(APP_ID)
}
