import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { expect, test } from '@playwright/test'
import fc from 'fast-check'
import { makePlace, serve } from './testing/app.ts'

const FOLDERS = 25
/** Enough that several threads share the stats. */
const FILES = 2500
const QUEUE_LENGTH = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'))

function hashesOnDisk(root: string) {
  const files = fs
    .readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith('.git/'))
  const hashOf = (path) =>
    createHash('sha256')
      .update(fs.readFileSync(join(root, path)))
      .digest('hex')
  return Object.fromEntries(files.map((path) => [path, hashOf(path)]))
}

function disturbances(root: string, pid: number) {
  let writes = 0
  const folder = (number) => join(root, `d${number % FOLDERS}`)
  // Every write has the same length, so only a time can give it away.
  const write = (number) => {
    const file = join(folder(number), `s${number % 4}`, `f${number % FILES}`)
    fs.mkdirSync(dirname(file), { recursive: true })
    fs.writeFileSync(file, String(++writes).padStart(9))
  }
  const burst = (from, count) => Array.from({ length: count }, (_, index) => write(from + index * 7))
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com']
  const git = (...args) =>
    execFileSync('git', [...identity, ...args], { cwd: root, env: { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' } })
  const commit = () => [git('add', '-A'), git('commit', '-qm', 'work', '--allow-empty')]
  burst(0, FILES)
  git('init', '-q')
  commit()
  git('checkout', '-qb', 'other')

  return {
    'a few writes': (seed) => burst(seed, 5),
    'a burst': (seed) => burst(seed, 1500),
    'folders swapped, then edited'(seed) {
      fs.renameSync(folder(seed), join(root, 'aside'))
      fs.renameSync(folder(seed + 1), folder(seed))
      fs.renameSync(join(root, 'aside'), folder(seed + 1))
      burst(seed, 60)
    },
    'a folder deleted and made again'(seed) {
      fs.rmSync(folder(seed), { recursive: true })
      for (let count = 0; count < 80; count++) write(seed + count * FOLDERS)
    },
    'a checkout'(seed) {
      burst(seed, 100)
      commit()
      git('checkout', '-q', '-')
    },
    'an overflow while the app is suspended'(seed) {
      process.kill(pid, 'SIGSTOP')
      try {
        // Two files in turn, since the kernel folds equal events into one.
        for (let count = 0; count < QUEUE_LENGTH; count++) fs.appendFileSync(join(root, `log${count % 2}`), 'x')
        burst(seed, 200)
      } finally {
        process.kill(pid, 'SIGCONT')
      }
    },
  }
}

for (const alwaysWalk of [false, true]) {
  test(`every capture equals a full re-hash, ${alwaysWalk ? 'without' : 'with'} the watcher`, async () => {
    const place = makePlace(tmpdir())
    const { root: workspace, dataFolder } = place
    const app = await serve(place)
    try {
      fs.writeFileSync(join(dataFolder, 'settings.json'), JSON.stringify({ alwaysWalk }))
      const { id: empty } = await app.call('capture', { workspace })
      const kinds = Object.entries(disturbances(workspace, app.pid))
      const thrice = [...kinds, ...kinds, ...kinds]
      const [order] = fc.sample(fc.shuffledSubarray(thrice, { minLength: thrice.length }), { seed: 6, numRuns: 1 })
      const seeds = fc.sample(fc.nat(FILES), { seed: 6, numRuns: order.length })
      for (const [index, [name, disturb]] of order.entries()) {
        // Once no file is too new to be trusted, only the watcher or a stat can lead to it.
        await new Promise((resolve) => setTimeout(resolve, 60))
        await app.call('capture', { workspace })
        disturb(seeds[index])
        const { id } = await app.call('capture', { workspace })
        const { changes } = await app.call('changes', { workspace, from: empty, to: id })
        const stored = changes.filter(({ after }) => after.kind === 'file').map(({ path, after }) => [path, after.hash])
        expect(Object.fromEntries(stored), name).toEqual(hashesOnDisk(workspace))
      }
    } finally {
      await app.stop('SIGTERM')
      place.remove()
    }
  })
}
