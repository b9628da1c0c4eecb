import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createSandbox } from '../../testing/sandbox.ts'

const env = { PATH: '/usr/bin:/bin' }
const LEFT_OUT = /^Ignored data was left out\. Add --ignored/m

async function changed() {
  const box = createSandbox()
  box.write({ '.gitignore': 'data/\n', 'data/key': 'old\n', a: '1\n' })
  const from = (await box.json(['snap'])).id
  box.write({ 'data/key': 'secret\n', a: '2\n' })
  return { ...box, from, to: (await box.json(['snap'])).id }
}

it('leaves ignored data out of a diff, a search and an export, and says so, unless it is asked for', async () => {
  const { run, json, root, from, to } = await changed()
  const patch = await run(['diff', from, to, '--patch'])
  expect(patch.stdout).not.toContain('secret')
  expect(patch.stderr).toMatch(LEFT_OUT)
  expect(await run(['diff', from, to, '--patch', '--ignored'])).toMatchObject({
    stdout: expect.stringContaining('+secret'),
    stderr: '',
  })
  expect(await json(['diff', from, 'now', 'data'])).toMatchObject({ changes: [{ path: 'data/key' }] })

  const search = await run(['search', 'secret'])
  expect([search.stdout, search.stderr]).toEqual(['No matches.\n', expect.stringMatching(LEFT_OUT)])
  expect((await json(['search', 'secret', '--ignored'])).matches).toMatchObject([{ path: 'data/key' }])

  expect((await run(['export', to, '../plain'])).stdout).toMatch(LEFT_OUT)
  expect((await run(['export', to, '../whole', '--ignored'])).stdout).not.toMatch(LEFT_OUT)
  expect(['plain', 'whole'].map((name) => fs.existsSync(join(root, name, 'data/key')))).toEqual([false, true])
})

it("bisects with today's ignored data, or with each snapshot's own", async () => {
  const { run, json, write, from, to } = await changed()
  write({ a: '3\n', 'data/extra': '' })
  const last = (await json(['snap'])).id
  const plain = await run(['bisect', from, last, '--run', 'grep -q secret data/key && ! grep -q 3 a'], { env })
  expect(plain.stdout).toContain(`The first bad snapshot is ${last}`)
  expect(plain.stdout).toContain('Changes to ignored data were left out.')
  const own = await json(['bisect', from, last, '--ignored', '--run', 'grep -q old data/key && test ! -e data/extra'], {
    env,
  })
  expect(own).toMatchObject({ firstBad: to, borrowed: [], skipsIgnored: false })
})

it('never logs a turn that deleted ignored data or a repository as one that changed nothing', async () => {
  const box = createSandbox()
  box.write({ '.gitignore': 'data/\n', 'data/shop.db': 'rows', 'data/more': '' })
  box.write({ '.git/HEAD': 'ref: refs/heads/main\n', '.git/objects/x': '', '.git/refs/y': '' })
  const { call } = await box.serve()
  const session = { id: 's', folder: box.workspace, dshHome: join(box.root, 'dsh'), createdAt: 1 }
  for (const [index, path] of ['data/shop.db', '.git'].entries()) {
    const place = { session: 's', turn: index + 1, deadline: Date.now() + 60_000 }
    await call('turns/start', { ...place, session, prompt: path, startedAt: Date.now(), instance: 'test' })
    fs.rmSync(join(box.workspace, path), { recursive: true })
    await call('turns/end', { ...place, outcome: 'completed' })
  }
  const { stdout } = await box.run(['log'])
  expect(stdout).toMatch(/Turn 1: data\/shop\.db\n +1 ignored path changed · /)
  expect(stdout).toMatch(/Turn 2: \.git\n +repository lost · /)
})

it('logs a loss with the snapshot before it', async () => {
  const box = createSandbox()
  box.write({ a: '', 'lib/.git/HEAD': 'ref: refs/heads/main\n', 'lib/.git/objects/x': '', 'lib/.git/refs/y': '' })
  const { id } = await box.json(['snap'])
  fs.rmSync(join(box.workspace, 'lib/.git'), { recursive: true })
  await box.json(['snap'])
  const [newer, older] = (await box.json(['log'])).snapshots
  expect(newer.losses).toBeUndefined()
  expect(older).toMatchObject({ id, losses: [{ kind: 'repository', path: 'lib/.git', canComeBack: true }] })
  expect((await box.run(['log'])).stdout).toContain(
    '  ! After this snapshot: The repository lib/.git is gone. Turnback can bring it back.\n',
  )
})
