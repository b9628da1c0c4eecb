import fs from 'node:fs'
import { expect } from '@playwright/test'
import { noise, reasons, test } from './testing/scratch.ts'

const FULL = { exit: 1, refusal: { code: 'disk-full' } }

test('a full workspace fails the file that does not fit, and leaves it whole', async ({ scratch }) => {
  const { run, sh, tree, workspace } = scratch
  scratch.mountSmallDisk(workspace, 4)
  sh(`${noise('big', 2048)}; echo one > small`)
  const [then, { id }] = [tree(), await run('snap')]
  sh('echo mine > big; echo two > small; echo new > extra')
  const wrecked = tree()
  const free = scratch.fill(workspace, 1024)
  // The small file has its own turn, since the large one takes all the room for a moment.
  expect(await run('restore', id, 'small', '--yes')).toMatchObject({ exit: 0, restored: ['small'] })

  const result = await run('restore', id, '--yes')
  expect(result).toMatchObject({ exit: 1, deleted: ['extra'], failed: [{ path: 'big', reason: 'disk-full' }] })
  free()
  expect(tree()).toEqual({ big: wrecked.big, small: then.small })
  expect((await run('restore', id, '--yes')).exit).toBe(0)
  expect(tree()).toEqual(then)
})

test('a capture that does not fit is refused, and clean-up takes back what it wrote', async ({ scratch }) => {
  const { run, sh, storeDisk } = scratch
  scratch.mountSmallDisk(storeDisk, 12)
  sh('echo one > a')
  const { id } = await run('snap')
  sh(noise('big', 16_384))
  expect(await run('snap')).toMatchObject(FULL)
  expect((await run('log')).snapshots).toMatchObject([{ id }])

  expect((await run('gc')).exit).toBe(0)
  const { bavail, bsize } = fs.statfsSync(storeDisk)
  expect(bavail * bsize).toBeGreaterThan(11 * 2 ** 20)
  sh(noise('big', 2048))
  expect((await run('snap')).exit).toBe(0)
  expect((await run('verify')).exit).toBe(0)
})

test('with no byte free, a new store and an old one are refused by name, and work afterwards', async ({ scratch }) => {
  const { run, sh, storeDisk } = scratch
  scratch.mountSmallDisk(storeDisk, 12)
  for (const spareKiB of [0, 16, 0, 40]) {
    sh(noise('a', 100))
    const free = scratch.fill(storeDisk, spareKiB)
    expect(await run('snap'), `${spareKiB} KiB free`).toMatchObject(FULL)
    free()
    expect((await run('snap')).exit).toBe(0)
  }
  expect((await run('log')).snapshots).toHaveLength(4)
  expect((await run('verify')).exit).toBe(0)
})

test('the running app outlives a full disk, and its next snapshot misses nothing', async ({ scratch }) => {
  const { run, sh, tree, storeDisk } = scratch
  scratch.mountSmallDisk(storeDisk, 12)
  sh('echo one > a')
  const capture = await scratch.serve()
  expect((await capture()).ok).toBe(true)
  const free = scratch.fill(storeDisk)
  sh(`${noise('b', 600)}; echo two > a`)
  const then = tree()
  expect(await capture()).toMatchObject({ refusal: { code: 'disk-full' } })
  free()
  const { value } = await capture()
  sh('rm a b')
  expect((await run('restore', value.id, '--yes')).exit).toBe(0)
  expect(tree()).toEqual(then)
})

test('nothing is overwritten that a full store cannot rescue', async ({ scratch }) => {
  const { run, sh, tree, storeDisk } = scratch
  scratch.mountSmallDisk(storeDisk, 24)
  sh('echo one | tee big a')
  const [then, { id }] = [tree(), await run('snap')]
  // Being over the size limit, it is stored by the rescue alone.
  sh(`${noise('big', 10_240)}; truncate -s 101M big; echo two > a`)
  const wrecked = tree()

  let free = scratch.fill(storeDisk, 64)
  expect(await run('restore', id, '--yes')).toMatchObject(FULL)
  expect(tree()).toEqual(wrecked)
  free()

  free = scratch.fill(storeDisk, 6144)
  const partial = await run('restore', id, '--yes')
  expect(partial).toMatchObject({ exit: 1, restored: ['a'] })
  expect(reasons(partial.failed)).toEqual(['big: no-rescue'])
  expect(tree()).toEqual({ ...then, big: wrecked.big })
  free()

  expect((await run('restore', id, '--yes')).exit).toBe(0)
  expect(tree()).toEqual(then)
  expect((await run('undo', '--yes')).exit).toBe(0)
  expect(tree().big).toBe(wrecked.big)
})

test('a clean-up that runs out of room loses nothing, and finishes later', async ({ scratch }) => {
  const { run, sh, tree, storeDisk } = scratch
  scratch.mountSmallDisk(storeDisk, 16)
  sh(`for n in 1 2 3 4; do ${noise('f$n', 800)}; done`)
  const [then, { id }] = [tree(), await run('snap')]
  sh('rm f?')
  for (const spareKiB of [0, 100, 1500]) {
    const free = scratch.fill(storeDisk, spareKiB)
    expect(await run('gc'), `${spareKiB} KiB free`).toMatchObject(FULL)
    free()
  }
  expect((await run('gc')).exit).toBe(0)
  expect((await run('verify')).exit).toBe(0)
  expect((await run('restore', id, '--yes')).exit).toBe(0)
  expect(tree()).toEqual(then)
})
