export const BACKGROUND = '--background'

interface Executable {
  readonly platform: NodeJS.Platform
  readonly packaged: boolean
  readonly appPath: string
}

/**
 * How the system starts the app at login, or null where it cannot. Electron has no login items on Linux, and macOS
 * passes no arguments, so a clone there would start a bare Electron.
 */
export function loginItemFor({ platform, packaged, appPath }: Executable): { args?: string[] } | null {
  if (platform === 'win32') return { args: packaged ? [BACKGROUND] : [`"${appPath}"`, BACKGROUND] }
  return platform === 'darwin' && packaged ? {} : null
}
