/** What the Electron preload exposes as `window.turnback`. A browser tab has none. */
export interface NativeBridge {
  /** Resolves to null when the user cancels. */
  pickFolder(): Promise<string | null>
}

export const PICK_FOLDER_CHANNEL = 'turnback:pick-folder'
