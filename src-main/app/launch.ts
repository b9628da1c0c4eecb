import { relative } from 'node:path'
import type { PairingFile } from '../contract/dsh.ts'
import { holds } from '../engine/workspace/work-queue.ts'

/** How another process runs `script` with this executable, after this process has gone. */
export function launchOf([script = '', ...args]: readonly string[], dataFolder: string): PairingFile['launch'] {
  // As plain Node, Electron's executable needs no display.
  const env = { TURNBACK_HOME: dataFolder, ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }) }
  const { APPIMAGE: image, APPDIR: mount } = process.env
  // The terminal of an editor that is an AppImage has these variables too.
  if (!image || !mount || !holds(mount, script)) return { command: process.execPath, args: [script, ...args], env }

  // An AppImage is mounted somewhere else at each start. Its launcher may put `--no-sandbox` first, which Node rejects,
  // unless it is among the arguments already; so the flag holds the place that the script's path then takes.
  const runScript = [
    `process.argv[1] = require('node:path').join(process.env.APPDIR, ${JSON.stringify(relative(mount, script))})`,
    `import(require('node:url').pathToFileURL(process.argv[1]))`,
  ].join('; ')
  return { command: image, args: ['--eval', runScript, '--', '--no-sandbox', ...args], env }
}
