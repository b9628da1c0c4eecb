import { execFileSync, spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { expect, it } from 'vitest'
import { CLI, createSandbox } from '../../testing/sandbox.ts'

const sha = (bytes) => createHash('sha256').update(bytes).digest('hex')
const refusal = async (box, args) => JSON.parse((await box.run([...args, '--json'])).stdout).refusal

async function show(box, named) {
  const env = { ...process.env, TURNBACK_HOME: box.dataFolder, DSH_HOME: box.dshHome }
  const child = spawn(process.execPath, [CLI, 'show', named], { cwd: box.workspace, env })
  const [bytes, [status]] = await Promise.all([buffer(child.stdout), once(child, 'close')])
  return { status, hash: sha(bytes) }
}

it('narrows the log by path, number and time', async () => {
  const box = createSandbox()
  const { call } = await box.serve()
  const snap = async (label, files) => {
    box.write(files)
    await call('capture', { workspace: box.workspace, label })
  }
  await snap('first', { 'a.txt': 'one\n', 'src/deep/b.ts': 'b\n' })
  await snap('namesake', { 'src/a.txt': 'other\n', 'a.txt.bak': 'bak\n' })
  await snap('edit', { 'a.txt': 'two\n' })
  await snap('rename', { 'a.txt': null, 'c.txt': 'two\n' })
  const labels = async (args, options) => (await box.json(['log', ...args], options)).snapshots.map((it) => it.label)

  expect(await labels(['a.txt'])).toEqual(['rename', 'edit', 'first'])
  expect(await labels(['./c.txt'])).toEqual(['rename', 'edit', 'first'])
  expect(await labels(['src/'])).toEqual(['namesake', 'first'])
  expect(await labels(['*.ts'])).toEqual(['first'])
  expect(await labels(['a.txt', '--workspace', '..'], { cwd: join(box.workspace, 'src') })).toEqual(['namesake'])
  expect(await labels(['src', '-n', '1'])).toEqual(['namesake'])
  expect(await labels(['-2', 'a.txt'])).toEqual(['rename', 'edit'])
  expect(await labels(['--until', '2 hours ago'])).toEqual([])
  const [, edit, namesake] = (await box.json(['log'])).snapshots.map(({ time }) => new Date(time).toISOString())
  expect(await labels(['--since', namesake, '--until', edit])).toEqual(['edit', 'namesake'])
  expect((await box.run(['log', 'c.txt'])).stdout.match(/Snapshot: \w+/g)).toEqual(
    ['rename', 'edit', 'first'].map((label) => `Snapshot: ${label}`),
  )
  expect((await box.run(['log', 'never'])).stdout).toBe('Nothing in the history matches.\n')
  expect(await box.run(['log', '--since', 'banana'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--since cannot read "banana" as a time'),
  })
})

it('takes a path where diff expects a snapshot, unless the word names a snapshot too', async () => {
  const box = createSandbox()
  box.write({ 'a.txt': '1\n', 'src/b.ts': '1\n', 'gone/c.ts': '1\n' })
  const { call } = await box.serve()
  const { id } = (await call('capture', { workspace: box.workspace })).body.value
  const start = id.slice(0, 2)
  box.write({ 'a.txt': '2\n', 'src/b.ts': '2\n', gone: null, [id]: 'x', [start]: 'y' })
  const diff = async (...args) => {
    const { changes, refusal } = JSON.parse((await box.run(['diff', '--json', ...args])).stdout)
    return changes?.map(({ path }) => path) ?? refusal.code
  }

  expect(await diff('a.txt')).toEqual(['a.txt'])
  expect(await diff('--', 'src', 'a.txt')).toEqual(['a.txt', 'src/b.ts'])
  expect(await diff('gone')).toContain('gone/c.ts')
  expect(await diff(id, '--', 'a.txt')).toEqual(['a.txt'])
  expect(await diff('--', id, id)).toEqual([])
  expect(await diff(start)).toBe('ambiguous-id')
  expect(await diff('--', start)).toEqual([start])
  expect(await diff('--', 'mistyped')).toBe('unknown-snapshot')
})

it('reads as turns, whose session the start of its id names', async () => {
  const box = createSandbox()
  box.write({ a: 'one\n' })
  const { call } = await box.serve()
  const session = { id: 'session-1234', title: 'Shop', folder: box.workspace, dshHome: box.dshHome, createdAt: 1 }
  const start = { session, turn: 1, prompt: 'Fix the\ncart', startedAt: Date.now(), deadline: Date.now() + 60_000 }
  expect((await call('turns/start', { ...start, instance: 'test' })).body).toMatchObject({ ok: true })
  box.write({ a: 'two\n', b: 'new\n' })
  await call('turns/end', { session: session.id, turn: 1, outcome: 'completed' })
  const turn = { turn: 1, prompt: start.prompt, startedAt: start.startedAt, outcome: 'completed' }
  await call('sessions/sync', { session, turns: [{ ...turn, reply: 'It adds up now.' }], baseline: false })

  const [after, before] = (await box.json(['log'])).snapshots
  expect([after.kind, before.kind]).toEqual(['turn-end', 'turn'])
  expect((await box.run(['log', '-n1'])).stdout.replace(/\d{4}-\S+ \S+/, 'TIME')).toBe(
    `${before.id}  TIME  Turn 1: Fix the cart\n              2 files +2 -1 · result ${after.id} · in "Shop"\n              > It adds up now.\n`,
  )
  await box.json(['revert', '--session', 'session-12', '--yes'])
  expect(box.read()).toEqual({ a: 'one\n' })
})

it('counts the files that git changed apart from the edited ones', async () => {
  const box = createSandbox()
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd: box.workspace })
  const commit = (files) => {
    box.write(files)
    git('add', '.')
    git('commit', '-qm', 'Work')
  }
  git('init', '-qb', 'first')
  commit({ a: '1\n', b: '1\n', c: '1\n' })
  git('checkout', '-qb', 'second')
  commit({ a: '2\n', b: '2\n' })
  await box.json(['snap'])
  git('checkout', '-q', 'first')
  box.write({ c: '1\nmore\n' })
  await box.json(['snap'])
  expect((await box.run(['log'])).stdout).toMatch(/2 files changed by git, 1 edited \+1 -0\n +Switched to first/)
})

it('shows exact bytes, with and without the app, and says why it cannot', async () => {
  const box = createSandbox()
  const large = createHash('shake256', { outputLength: 18 * 1024 * 1024 }).digest()
  const files = { 'large.bin': large, 'dir/a:b.txt': Buffer.from([0xff, 0xfe, 0, 27, 13, 10]), empty: '' }
  box.write({ ...files, '.turnbackignore': 'secret\n', secret: 'x' })
  fs.symlinkSync('dir/a:b.txt', join(box.workspace, 'link'))
  const { id } = await box.json(['snap'])
  box.write({ 'large.bin': null, dir: null })

  for (const [path, bytes] of Object.entries({ ...files, link: 'dir/a:b.txt' }))
    expect(await show(box, `${id}:${path}`), path).toEqual({ status: 0, hash: sha(bytes) })
  const app = await box.serve()
  expect(await show(box, `${id.slice(0, 8)}:./large.bin`)).toEqual({ status: 0, hash: sha(large) })
  for (const [named, code] of [
    [`${id}:gone`, 'unknown-path'],
    [`${id}:secret`, 'not-stored'],
    [`${id}:dir`, 'not-a-file'],
    [`${id}:`, 'not-a-file'],
    ['zz:empty', 'unknown-snapshot'],
    [id, 'bad-request'],
  ])
    expect((await refusal(box, ['show', named])).code, named).toBe(code)
  await app.stop()

  const [pack] = fs
    .readdirSync(box.dataFolder, { recursive: true })
    .map((name) => join(box.dataFolder, name))
    .sort((a, b) => fs.statSync(b).size - fs.statSync(a).size)
  const stored = fs.readFileSync(pack)
  stored[Math.floor(stored.length * 0.9)] ^= 0xff
  fs.chmodSync(pack, 0o600)
  fs.writeFileSync(pack, stored)
  expect(await show(box, `${id}:large.bin`)).toEqual({ status: 1, hash: sha('') })
})

it('takes the start of an id in every command, and lists the candidates for an ambiguous one', async () => {
  const box = createSandbox()
  const { call } = await box.serve()
  const ids = []
  // Of seventeen ids, two begin alike.
  for (let index = 0; index < 17; index++) {
    box.write({ a: `${index}\n` })
    ids.push((await call('capture', { workspace: box.workspace })).body.value.id)
  }
  const [first, previous, last] = [ids[0], ids[15], ids[16]].map((id) => id.slice(0, 8))

  const shared = ids.find((id, index) => ids.findIndex((other) => other[0] === id[0]) < index)[0]
  const { code, message } = await refusal(box, ['restore', shared, '--yes'])
  expect(code).toBe('ambiguous-id')
  for (const id of ids.filter((each) => each[0] === shared)) expect(message).toContain(id)

  expect((await box.json(['diff', first.toUpperCase(), last])).changes).toMatchObject([{ path: 'a' }])
  expect((await box.json(['blame', 'a', '--at', first])).lines).toMatchObject([{ snapshot: ids[0] }])
  expect((await box.json(['export', first, join(box.root, 'copy')])).files).toBe(1)
  expect((await box.json(['bisect', previous, last, '--run', 'read n < a; [ $n = 15 ]'])).firstBad).toBe(ids[16])
  await box.json(['revert', previous, last, '--yes'])
  expect(box.read()).toEqual({ a: '15\n' })
  const write = await box.json(['restore', first, '--yes'])
  expect(box.read()).toEqual({ a: '0\n' })
  await box.json(['undo', write.id.slice(0, 8), '--yes'])
  expect(box.read()).toEqual({ a: '15\n' })
})
