import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createSandbox } from '../../testing/sandbox.ts'

const env = { PATH: '/usr/bin:/bin' }

it('finds the first bad snapshot in fresh copies, whose links do not lead back to the workspace', async () => {
  const box = createSandbox()
  box.write({ 'pkg/node_modules/dep': 'dep' })
  fs.symlinkSync(box.workspace, join(box.workspace, 'pkg/node_modules/self'))
  const ids = []
  for (const value of ['ok 1', 'ok 2', 'broken', 'broken', 'still broken']) {
    box.write({ value })
    ids.push((await box.json(['snap'])).id)
  }
  const run = 'cd pkg/node_modules && rm dep && mkdir self/made && grep -w ok self/value'
  const { firstBad, runs } = await box.json(['bisect', ids[0], ids[4], '--run', run], { env })
  expect([firstBad, runs.length]).toEqual([ids[2], 4])
  expect(fs.readdirSync(box.workspace)).toEqual(['pkg', 'value'])
  expect(fs.existsSync(join(box.workspace, 'pkg/node_modules/dep'))).toBe(true)
})

it('names the session, and says how to export the step that broke it, which no list of snapshots shows', async () => {
  const box = createSandbox()
  const good = (await box.json(['snap'])).id
  const { call } = await box.serve()
  const place = { session: 's', turn: 1, deadline: Date.now() + 60_000 }
  const session = { id: 's', title: 'Shop work', folder: box.workspace, dshHome: join(box.root, 'dsh'), createdAt: 1 }
  await call('turns/start', { ...place, session, prompt: 'Go', startedAt: Date.now(), instance: 'test', steps: true })
  for (const name of ['broken', 'later']) {
    await call('steps/start', { ...place, call: name, tool: 'bash', command: name })
    box.write({ [name]: '' })
    await call('steps/end', { ...place, call: name })
  }
  await call('turns/end', { ...place, outcome: 'completed' })
  const bad = (await box.json(['snap'])).id
  const { stdout } = await box.run(['bisect', good, bad, '--run', 'test ! -e broken'], { env })
  expect(stdout).toContain('Turn 1 of "Shop work": Go\n')
  const id = /turnback export (\w+) FOLDER/.exec(stdout)?.[1]
  expect(await box.json(['export', String(id), join(box.root, 'copy')])).toMatchObject({ files: 1 })
  expect(fs.readdirSync(join(box.root, 'copy'))).toEqual(['broken'])
})

it('leaves no process or copy behind after a time limit or Ctrl-C', async () => {
  const box = createSandbox()
  const good = (await box.json(['snap'])).id
  box.write({ hang: '' })
  const bad = (await box.json(['snap'])).id
  const note = join(box.root, 'note')
  const args = ['bisect', good, bad, '--run', `test ! -e hang || { sleep 60 & echo "$! $PWD" > ${note}; wait; }`]
  const expectGone = async () => {
    const [pid, folder] = fs.readFileSync(note, 'utf8').split(' ')
    expect(fs.existsSync(join(folder, '../..'))).toBe(false)
    await expect
      .poll(
        () =>
          Promise.resolve()
            .then(() => process.kill(Number(pid), 0))
            .catch(() => false),
        { timeout: 5000 },
      )
      .toBe(false)
    fs.rmSync(note)
  }
  expect((await box.json([...args, '--timeout', '2'], { env })).runs[1]).toMatchObject({ timedOut: true })
  await expectGone()

  const { child, done } = box.start([...args, '--json'], { env })
  await expect.poll(() => fs.existsSync(note) && fs.statSync(note).size > 0, { timeout: 20_000 }).toBe(true)
  child.kill('SIGINT')
  expect(JSON.parse((await done).stdout).refusal.code).toBe('cancelled')
  await expectGone()
})

it('lets no token kept in a file start a bisect, read its output or export', async () => {
  const box = createSandbox()
  const { id } = await box.json(['snap'])
  const app = await box.serve()
  const ends = { workspace: box.workspace, good: id, bad: id }
  for (const [route, body] of [
    ['bisect/start', { ...ends, command: 'true' }],
    ['bisect/status', { workspace: box.workspace }],
    ['bisect/stop', { workspace: box.workspace }],
    ['export', { workspace: box.workspace, snapshot: id, folder: join(box.root, 'copy') }],
  ]) {
    expect([route, (await app.call(route, body)).status]).toEqual([route, 403])
    expect([route, (await app.call(route, body, app.ownerToken)).body.ok]).toEqual([route, true])
  }
  expect((await app.call('bisect/start', { ...ends, command: ' ' }, app.ownerToken)).status).toBe(400)
})
