import { BrowserWindow, dialog, nativeTheme } from 'electron'
import { PICK_FOLDER_CHANNEL } from '../contract/native.ts'
import { isAppPage, isPermitted } from './policy.ts'

/** Shows the same loopback page as a browser does. `address` signs it in. */
export async function openWindow(address: string, preload: string): Promise<void> {
  const window = new BrowserWindow({
    title: 'Turnback',
    width: 1360,
    height: 860,
    minWidth: 900,
    minHeight: 560,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#18181b' : '#ffffff',
    webPreferences: { preload, sandbox: true, contextIsolation: true, nodeIntegration: false },
  })
  const page = window.webContents

  page.setWindowOpenHandler(() => ({ action: 'deny' }))
  page.on('will-navigate', (event) => {
    if (!isAppPage(event.url, address)) event.preventDefault()
  })
  page.session.setPermissionCheckHandler((_page, permission) => isPermitted(permission))
  page.session.setPermissionRequestHandler((_page, permission, answer) => answer(isPermitted(permission)))

  page.ipc.handle(PICK_FOLDER_CHANNEL, async ({ senderFrame }): Promise<string | null> => {
    if (!isAppPage(senderFrame?.url, address)) return null
    const { filePaths } = await dialog.showOpenDialog(window, { properties: ['openDirectory'] })
    return filePaths[0] ?? null
  })

  await window.loadURL(address)
}
