import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { tryLock } from '../engine/store/lock.ts'
import { post } from '../testing/http.ts'
import { codeIn, createSandbox } from '../testing/sandbox.ts'

const snaps = (box, count) => Promise.all(Array.from({ length: count }, () => box.json(['snap'])))
const idsOf = (snapshots) => new Set(snapshots.map(({ id }) => id))

it('holds the lock while it runs, and a kill frees it', async () => {
  const box = createSandbox()
  const app = await box.serve()
  expect(await tryLock(box.dataFolder)).toBeNull()
  await app.stop('SIGKILL')
  expect((await box.json(['status'])).running).toBeNull()
  expect(fs.existsSync(join(box.dataFolder, 'link.json'))).toBe(false)
})

it('leaves no owner behind after a command', async () => {
  const box = createSandbox()
  await box.json(['snap'])
  const lock = await tryLock(box.dataFolder)
  expect(lock).not.toBeNull()
  await lock.release()
})

it('lets many commands run at once with no app', async () => {
  const box = createSandbox()
  const taken = await snaps(box, 8)
  expect(idsOf((await box.json(['log'])).snapshots)).toEqual(idsOf(taken))
})

it('loses no command to an app that is starting or stopping', async () => {
  const box = createSandbox()
  const taken = []
  for (const delay of [0, 300, 600]) {
    const [early, app] = await Promise.all([snaps(box, 3), box.serve()])
    const [late, ended] = await Promise.all([snaps(box, 3), sleep(delay).then(() => app.stop())])
    expect(ended.status).toBe(0)
    taken.push(...early, ...late)
  }
  expect(idsOf((await box.json(['log'])).snapshots)).toEqual(idsOf(taken))
})

it('waits to serve while a command holds the store', async () => {
  const box = createSandbox()
  fs.mkdirSync(box.dataFolder)
  const lock = await tryLock(box.dataFolder)
  const { output } = box.start(['serve'])
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain('Waiting')
  expect(output.stdout).toBe('')
  await lock.release()
  await expect.poll(() => output.stdout, { timeout: 60_000 }).toContain('#code=')
})

it('points a second serve at the first, and refuses a port that is taken', async () => {
  const box = createSandbox()
  const { url } = await box.serve()
  expect(await box.json(['serve'])).toMatchObject({ url, alreadyRunning: true })

  const other = createSandbox()
  const { port } = new URL(url)
  expect(await other.run(['serve', '--port', port])).toMatchObject({ status: 1, stderr: expect.stringContaining(port) })
  expect((await other.json(['status'])).running).toBeNull()
})

it('starts the app for open, and remembers a quit until the user starts it again', async () => {
  const box = createSandbox()
  const hasQuit = () => fs.existsSync(join(box.dataFolder, 'quit'))
  const { url, address } = await box.json(['open'])
  expect((await post(url, 'sign-in', codeIn(address))).status).toBe(200)
  expect(await box.json(['quit'])).toEqual({ stopped: true })
  expect((await box.json(['status'])).running).toBeNull()

  await (await box.serve(['--background'])).stop()
  expect(hasQuit()).toBe(true)
  await (await box.serve()).stop()
  expect(hasQuit()).toBe(false)
})
