import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { app, BrowserWindow, dialog, Menu } from 'electron'
import { locateInstallation, prepareDataFolder } from '../app/installation.ts'
import { markQuit } from '../app/quit-mark.ts'
import { startApp, type StartedApp } from '../app/start.ts'
import { refusalOf } from '../link/refusals.ts'
import { signedInAddress } from '../link/sign-in.ts'
import { openWindow } from './window.ts'

const BACKGROUND = '--background'
const preload = fileURLToPath(new URL('../preload/index.cjs', import.meta.url))
const installation = locateInstallation(import.meta.url, app.isPackaged ? [BACKGROUND] : [app.getAppPath(), BACKGROUND])
const { dataFolder } = installation

/** Set while the app runs in this process rather than, say, in a `turnback serve`. */
let own: StartedApp['own'] = null

function fail(error: unknown): void {
  dialog.showErrorBox('Turnback', refusalOf(error).message)
  app.quit()
}

/** Starts the app unless one is running, and shows its window unless the plugin asked. */
async function launch(argv: readonly string[]): Promise<void> {
  const background = argv.includes(BACKGROUND)
  const started = await startApp(installation, { background })
  if (started.own) {
    own = started.own
    void own.stopped.finally(() => app.exit())
  }
  await app.whenReady()
  const [window] = BrowserWindow.getAllWindows()
  if (!background && window) window.show()
  else if (!background) await openWindow(signedInAddress(dataFolder, started.link.url), preload)
  else if (!own && !window) app.quit()
}

/** Only this counts as the user's Quit. Logging out also ends the app, but the plugin may then start it again. */
async function quit(): Promise<void> {
  markQuit(dataFolder)
  if (!own) await (await startApp(installation, { background: true })).call('app/quit', {})
  app.quit()
}

function installMenu(): void {
  const quitItem = {
    label: 'Quit and Stop Protecting',
    accelerator: 'CmdOrCtrl+Q',
    click: () => void quit().catch(fail),
  }
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { label: 'Turnback', submenu: [{ role: 'close' }, quitItem] },
      { role: 'editMenu' },
      { role: 'viewMenu' },
      { role: 'windowMenu' },
    ]),
  )
}

async function main(): Promise<void> {
  // Electron's single-instance lock lives in this folder, so each data folder gets its own instance.
  const profile = join(dataFolder, 'electron')
  prepareDataFolder(dataFolder)
  prepareDataFolder(profile)
  app.setPath('userData', profile)
  if (!app.requestSingleInstanceLock()) return app.quit()

  app.on('second-instance', (_event, argv) => void launch(argv).catch(fail))
  // Closing the window leaves turns protected.
  app.on('window-all-closed', () => {
    if (!own) app.quit()
  })
  app.on('will-quit', (event) => {
    if (!own) return
    event.preventDefault()
    own.stop()
  })
  void app.whenReady().then(installMenu)
  await launch(process.argv)
  app.on('activate', () => void launch([]).catch(fail))
}

main().catch(fail)
