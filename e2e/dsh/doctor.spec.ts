import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './testing/fixture.ts'

test('doctor reads the profiles that DSH writes, and its advice repairs them', async ({ app, machine }) => {
  const troubles = async () => {
    const { checks } = JSON.parse((await machine.turnback('doctor', '--json').ended).output)
    return checks.filter(({ state }) => state !== 'ok').map(({ name }) => name)
  }
  expect(await troubles()).toEqual(['plugin', 'pairing'])
  await app.pair()
  expect(await troubles()).toEqual([])
  rmSync(join(machine.dshHome, 'profiles/web/node_modules/dsh-turnback'))
  expect(await troubles()).toEqual(['plugin'])
  await app.pair()
  expect(await troubles()).toEqual([])
})
