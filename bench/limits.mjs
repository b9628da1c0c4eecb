// What must not grow: with the size of a file, with the length of the history, or with another workspace's work.
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { interleave, median, megabytes, ms, printHeader, printRow, time } from './measure.mjs'
import { copyTree, editorOf, provideTree } from './trees.mjs'
import { startTurnback } from './turnback.mjs'

function emptyFolder(scratch, name) {
  fs.mkdirSync(join(scratch, name))
  return join(scratch, name)
}

async function measureLargeFiles(scratch) {
  const workspace = emptyFolder(scratch, 'large')
  const file = join(workspace, 'data.bin')
  let app
  /** SQLite folds its log into the index when it closes. */
  const sizeAfterCapture = async () => {
    app = await startTurnback(workspace, join(scratch, 'large-store'))
    await app.capture()
    const peak = app.peakMemory()
    await app.stop()
    return { size: app.size(), peak }
  }
  fs.writeFileSync(file, randomBytes(100 * 2 ** 20))
  printRow('Memory at the peak of a 100 MiB file', megabytes((await sizeAfterCapture()).peak))

  const bytes = randomBytes(50e6)
  fs.writeFileSync(file, bytes)
  const before = await sizeAfterCapture()
  fs.writeFileSync(file, Buffer.concat([bytes.subarray(0, 20e6), randomBytes(99), bytes.subarray(20e6)]))
  const stored = (await sizeAfterCapture()).size - before.size
  printRow('Stored for 99 bytes inserted in a 50 MB file', `${Math.round(stored / 1000)} kB`)
}

async function measureNeighbours(scratch) {
  const [large, small] = [join(scratch, 'busy'), emptyFolder(scratch, 'neighbour')]
  copyTree(provideTree('80k'), large)
  const app = await startTurnback(small, join(scratch, 'busy-store'))
  await app.capture()
  const state = { isBusy: true }
  const first = app.call('capture', { workspace: large }).finally(() => (state.isBusy = false))
  const times = { 'A turn in another workspace': [], "The window's timeline": [] }
  const [turns, timelines] = Object.values(times)
  while (state.isBusy) {
    fs.writeFileSync(join(small, 'file'), randomBytes(100))
    await sleep(100)
    turns.push(await time(app.capture))
    timelines.push(await time(() => app.call('timeline/newest', { workspace: small })))
  }
  await first
  await app.stop()
  for (const [name, values] of Object.entries(times))
    printRow(`${name} during a first capture: median, worst`, `${ms(median(values))}, ${ms(Math.max(...values))}`)
}

/** Two apps, one with each history, take turns. */
async function measureLongHistory(scratch) {
  const sides = []
  for (const snapshots of [100, 10_000]) {
    const workspace = join(scratch, `history-${snapshots}`)
    copyTree(provideTree('8k'), workspace)
    const app = await startTurnback(workspace, `${workspace}-store`)
    const edit = editorOf(workspace)
    for (let count = 0; count < snapshots; count++) {
      edit(1)
      await app.capture()
    }
    sides.push({ app, edit, workspace })
  }
  const compare = async (name, work) => {
    const prepare = async () => {
      for (const side of sides) {
        side.snapshot = await side.app.capture()
        side.edit(10)
      }
      await sleep(100)
    }
    const [short, long] = sides.map((side) => () => work(side))
    const times = await interleave(31, { short, long }, prepare)
    printRow(`${name} after 100 snapshots, and after 10,000`, `${ms(median(times.short))}, ${ms(median(times.long))}`)
  }
  await compare('Capture', ({ app }) => app.capture())
  await compare('Restore', ({ app, snapshot }) => app.restore(snapshot))
  await compare('Opening the timeline', ({ app, workspace }) => app.call('timeline/newest', { workspace }))
  for (const { app } of sides) await app.stop()
}

export async function measureLimits(scratch) {
  console.log()
  printHeader('', 'Turnback')
  await measureLargeFiles(scratch)
  await measureNeighbours(scratch)
  await measureLongHistory(scratch)
}
