// Loaded ahead of the app, so that a real SIGKILL lands at the same point of a restore on every run.
import fs from 'node:fs'

const { renameSync } = fs
fs.renameSync = (from, to) => {
  if (to === process.env.KILL_AT) process.kill(process.pid, 'SIGKILL')
  renameSync(from, to)
}
