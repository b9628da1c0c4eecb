import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const DOWNLOAD_TIMEOUT_MS = 90_000
/** An Electron that fails this soon never showed a window. */
const START_UP_MS = 20_000
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

/** Why no window can open on this system, if so. */
export function desktopObstacle({ platform, env, uid }) {
  if (platform !== 'linux') return env.SSH_CONNECTION ? 'this is an SSH session' : undefined
  if (!env.DISPLAY && !env.WAYLAND_DISPLAY) return 'there is no display'
  return uid === 0 ? "Electron's sandbox does not run as root" : undefined
}

/** The path of Electron's binary, if it has been downloaded. */
export function installedElectron(project) {
  const folder = join(project, 'node_modules', 'electron')
  const name = join(folder, 'path.txt')
  const binary = existsSync(name) && join(folder, 'dist', readFileSync(name, 'utf8'))
  return binary && existsSync(binary) ? binary : undefined
}

/** Runs the desktop app until it ends. Resolves to its `exitCode`, or to the `obstacle` that kept it from opening. */
export async function runElectron(project, { flags = [], downloadTimeoutMs = DOWNLOAD_TIMEOUT_MS } = {}) {
  // Importing the package would start the same download, but with no time limit.
  const folder = join(project, 'node_modules', 'electron')
  const download = spawnSync(process.execPath, [join(folder, 'install.js')], {
    stdio: ['ignore', 2, 'ignore'],
    timeout: downloadTimeoutMs,
    killSignal: 'SIGKILL',
  })
  const binary = installedElectron(project)
  if (download.status !== 0 || !binary) {
    const how = download.error ? 'is taking too long' : 'failed'
    return { obstacle: `Electron's download ${how}; "npx install-electron" tries again` }
  }

  // Editors built on Electron set this for their terminals, and it turns Electron into plain Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined }
  const electron = spawn(binary, [project, ...flags], { env, stdio: ['ignore', 'inherit', 'pipe'] })
  const started = Date.now()
  let complaint = ''
  electron.stderr.on('data', (text) => (complaint = String(text).trim().split('\n').at(-1)))
  const stop = () => electron.kill()
  for (const signal of STOP_SIGNALS) process.on(signal, stop)
  const [exitCode] = await once(electron, 'close').catch((error) => [error.code])
  for (const signal of STOP_SIGNALS) process.off(signal, stop)

  if (exitCode === 0 || electron.killed) return { exitCode: 0 }
  if (Date.now() - started < START_UP_MS) return { obstacle: `Electron did not start: ${complaint || exitCode}` }
  console.error(complaint)
  return { exitCode: 1 }
}
