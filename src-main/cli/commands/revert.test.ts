import { expect, it } from 'vitest'
import { createSandbox } from '../../testing/sandbox.ts'

it('reverts between two snapshots, and writes nothing while a conflict is open', async () => {
  const box = createSandbox()
  box.write({ a: '1\n2\n3\n', b: 'old\n' })
  const from = (await box.json(['snap'])).id
  box.write({ a: 'one\n2\n3\n', b: 'turn\n', c: 'new\n' })
  const revert = ['revert', from, (await box.json(['snap'])).id]
  box.write({ a: 'one\n2\nthree\n', b: 'later\n' })
  const files = box.read()

  const held = await box.run([...revert, '--yes', '--json'])
  expect(held.status).toBe(1)
  expect(JSON.parse(held.stdout)).toMatchObject({
    restored: [],
    deleted: [],
    skipped: [],
    failed: [],
    rescue: null,
    conflicts: [{ path: 'b', reason: 'lines' }],
  })
  expect(await box.run([...revert, '--dry-run'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('b (later work changed the same lines, at 1)'),
  })
  expect(await box.run([...revert, '--yes', '--keep', 'a'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no conflict to settle'),
  })
  expect(box.read()).toEqual(files)

  expect(await box.json([...revert, '--both', 'b'], { input: 'y\n' })).toMatchObject({
    restored: ['a', 'b'],
    deleted: ['c'],
    conflicts: [],
  })
  expect(box.read()).toEqual({ a: '1\n2\nthree\n', b: 'later\nold\n' })
  await box.json(['undo', '--yes'])
  expect(box.read()).toEqual(files)
})

it.each([
  [['a']],
  [['a', 'b', '--session', 's']],
  [['--turn', '1']],
  [['--session', 's', '--turn', 'x']],
  [['a', 'b', '--keep', 'f', '--both', 'f']],
])('takes revert %j for wrong usage', async (args) => {
  expect((await createSandbox().run(['revert', ...args])).status).toBe(2)
})
