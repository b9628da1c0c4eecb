import fs from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, it, vi } from 'vitest'
import { createSandbox } from '../testing/sandbox.ts'
import { placeStore } from './store-location.ts'

afterEach(() => vi.restoreAllMocks())

const place = (dataFolder) => placeStore(dataFolder, (error) => expect.unreachable(String(error)))

async function withHistory() {
  const box = createSandbox()
  box.write({ 'a.txt': 'one' })
  const { id } = await box.json(['snap'])
  const drive = join(box.root, '外置 drive')
  fs.mkdirSync(drive)
  const choose = (dataFolder) => fs.writeFileSync(join(box.dataFolder, 'settings.json'), JSON.stringify({ dataFolder }))
  return { ...box, id, drive, choose, usual: join(box.dataFolder, 'store'), moved: join(drive, 'turnback-store') }
}

const filesIn = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => fs.statSync(join(folder, path)).isFile())
      .map((path) => [path, fs.readFileSync(join(folder, path), 'base64')]),
  )

it('moves the store of a killed app at the next start, and back', async () => {
  const box = await withHistory()
  const app = await box.serve()
  const change = async (dataFolder) => (await app.call('settings/change', { set: { dataFolder } }, app.ownerToken)).body
  expect((await change(join(box.root, 'typo'))).refusal.message).toContain('typo does not exist')
  expect((await change(join(box.usual, 'packs'))).refusal.message).toContain('inside the store')
  expect((await change(box.drive)).value.store).toEqual({ folder: box.usual, movesTo: box.moved, problem: null })
  box.write({ 'a.txt': 'two' })
  const second = await box.json(['snap'])
  await app.stop('SIGKILL')

  await box.json(['restore', box.id, '--yes'])
  expect(box.read()).toEqual({ 'a.txt': 'one' })
  expect([fs.existsSync(box.usual), fs.readdirSync(box.drive)]).toEqual([false, ['turnback-store']])
  expect(fs.statSync(box.moved).mode & 0o777).toBe(0o700)

  box.choose(null)
  await box.json(['restore', second.id, '--yes'])
  expect([box.read(), fs.readdirSync(box.drive)]).toEqual([{ 'a.txt': 'two' }, []])
})

it('refuses a missing store by name, and finds it again under another', async () => {
  const box = await withHistory()
  box.choose(box.drive)
  const app = await box.serve()
  const elsewhere = join(box.root, 'remounted')
  fs.renameSync(box.drive, elsewhere)
  // An unplugged drive leaves its empty mount point.
  fs.mkdirSync(box.drive)
  const refusal = { code: 'store-missing', message: expect.stringContaining(box.moved) }
  expect((await app.call('capture', { workspace: box.workspace })).body.refusal).toEqual(refusal)
  await app.stop()

  for (const chosen of [box.drive, null]) {
    box.choose(chosen)
    expect(JSON.parse((await box.run(['snap', '--json'])).stdout).refusal).toEqual(refusal)
    expect([fs.existsSync(box.usual), fs.readdirSync(box.drive)]).toEqual([false, []])
  }
  box.choose(elsewhere)
  expect((await box.json(['log'])).snapshots).toMatchObject([{ id: box.id }])
})

it('neither captures nor deletes a store inside the workspace', async () => {
  const box = await withHistory()
  box.choose(box.workspace)
  await box.json(['snap'])
  expect((await box.json(['diff', box.id])).changes).toEqual([])
  expect((await box.json(['restore', box.id, '--yes'])).deleted).toEqual([])
  expect(fs.existsSync(join(box.workspace, 'turnback-store/index.sqlite'))).toBe(true)
})

it('starts a first store in the chosen folder, but never makes that folder', async () => {
  const { dataFolder, root } = createSandbox()
  fs.mkdirSync(dataFolder)
  fs.writeFileSync(join(dataFolder, 'settings.json'), JSON.stringify({ dataFolder: join(root, 'drive') }))
  await expect(place(dataFolder)).rejects.toThrow('drive does not exist')
  fs.mkdirSync(join(root, 'drive'))
  expect(await place(dataFolder)).toEqual({ folder: join(root, 'drive/turnback-store') })
})

it('stays where it is for a taken place, a full disk, a false copy and a wrong settings file', async () => {
  const box = await withHistory()
  const before = filesIn(box.usual)
  const expectStays = async (named, left) => {
    const { folder, failedMove } = await place(box.dataFolder)
    expect([folder, failedMove?.why.message]).toEqual([box.usual, expect.stringContaining(named)])
    expect([filesIn(box.usual), fs.readdirSync(box.drive)]).toEqual([before, left])
  }
  box.choose(box.drive)
  fs.mkdirSync(box.moved)
  await expectStays('there already', ['turnback-store'])
  fs.rmdirSync(box.moved)
  const copyFile = vi.spyOn(fs.promises, 'copyFile')
  copyFile.mockRejectedValueOnce(Object.assign(new Error('full'), { code: 'ENOSPC' }))
  await expectStays('ENOSPC', [])
  copyFile.mockImplementationOnce((_, to) => fs.promises.writeFile(to, 'other bytes'))
  await expectStays('differs', [])

  await place(box.dataFolder)
  box.choose(7)
  expect(await place(box.dataFolder)).toEqual({ folder: box.moved })
})

it('uses the new store while the old one cannot be removed', async () => {
  const box = await withHistory()
  box.choose(box.drive)
  const onError = vi.fn()
  vi.spyOn(fs.promises, 'rm').mockRejectedValueOnce(new Error('EROFS'))
  expect(await placeStore(box.dataFolder, onError)).toEqual({ folder: box.moved })
  expect(onError).toHaveBeenCalledOnce()
  await place(box.dataFolder)
  expect(fs.existsSync(box.usual)).toBe(false)
})

it('loses nothing when a move stops before any one of its steps', async () => {
  const box = await withHistory()
  const before = filesIn(box.usual)
  let stops = 0
  for (let isFinished = false; !isFinished; stops++) {
    for (const [chosen, from, to] of [
      [box.drive, box.usual, box.moved],
      [null, box.moved, box.usual],
    ]) {
      box.choose(chosen)
      // Like a killed process, it runs no handler and no clean-up.
      isFinished = await new Promise<boolean>((resolve, reject) => {
        let steps = 0
        for (const call of ['mkdir', 'copyFile', 'open', 'rename', 'rm'] as const) {
          const real = fs.promises[call] as (...args) => Promise<never>
          vi.spyOn(fs.promises, call).mockImplementation((...args) =>
            steps++ === stops ? new Promise<never>(() => resolve(false)) : real(...args),
          )
        }
        place(box.dataFolder).then(() => resolve(true), reject)
      })
      vi.restoreAllMocks()
      expect(await place(box.dataFolder)).toEqual({ folder: to })
      expect([filesIn(to), fs.existsSync(from)]).toEqual([before, false])
      expect([...fs.readdirSync(box.drive), ...fs.readdirSync(box.dataFolder)].join()).not.toContain('moving')
    }
  }
  expect(stops).toBeGreaterThan(12)
})

it('finds a store that was moved by hand, after a start with a typo in the settings', async () => {
  const box = await withHistory()
  fs.renameSync(box.usual, box.moved)
  fs.writeFileSync(join(box.dataFolder, 'settings.json'), JSON.stringify({ datafolder: box.drive }))
  expect((await box.run(['snap'])).status).toBe(1)
  box.choose(box.drive)
  expect((await box.json(['log'])).snapshots).toMatchObject([{ id: box.id }])
  expect(fs.existsSync(box.usual)).toBe(false)
})
