// Loaded ahead of the app. While the gate file exists, a restore cannot sync the project, and the app stays awake.
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

const { SLOW_FOLDER, SLOW_GATE } = process.env
const { open } = fs.promises
fs.promises.open = async (path, ...rest) => {
  if (path === SLOW_FOLDER) while (fs.existsSync(SLOW_GATE)) await sleep(20)
  return open(path, ...rest)
}
