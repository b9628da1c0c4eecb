import { contextBridge, ipcRenderer } from 'electron'
import { type NativeBridge, PICK_FOLDER_CHANNEL } from '../src-main/contract/native.ts'

const bridge: NativeBridge = {
  pickFolder: () => ipcRenderer.invoke(PICK_FOLDER_CHANNEL),
}

contextBridge.exposeInMainWorld('turnback', bridge)
