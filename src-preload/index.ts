import { contextBridge, ipcRenderer } from 'electron'
import {
  LOAD_PREFERENCES_CHANNEL,
  type NativeBridge,
  PICK_FOLDER_CHANNEL,
  REVEAL_CHANNEL,
  SAVE_PREFERENCES_CHANNEL,
} from '../src-main/contract/native.ts'

/** A page is not told of its own changes to local storage. */
const CHECK_PREFERENCES_MS = 1000

const bridge: NativeBridge = {
  pickFolder: () => ipcRenderer.invoke(PICK_FOLDER_CHANNEL),
  reveal: (path) => ipcRenderer.invoke(REVEAL_CHANNEL, path),
}

/** The session is in memory, so the main process keeps local storage between runs. */
function carryPreferences(): void {
  // Synchronous, because the page reads them as it starts.
  const kept: Record<string, string> | null = ipcRenderer.sendSync(LOAD_PREFERENCES_CHANNEL)
  if (!kept) return
  for (const [key, value] of Object.entries(kept)) localStorage.setItem(key, value)

  let saved = JSON.stringify(localStorage)
  function save(): void {
    const current = JSON.stringify(localStorage)
    if (current !== saved) ipcRenderer.send(SAVE_PREFERENCES_CHANNEL, JSON.parse(current))
    saved = current
  }
  setInterval(save, CHECK_PREFERENCES_MS)
  addEventListener('beforeunload', save)
}

contextBridge.exposeInMainWorld('turnback', bridge)
carryPreferences()
