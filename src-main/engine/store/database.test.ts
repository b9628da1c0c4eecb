import { expect, it } from 'vitest'
import { Connection } from './database.ts'

it('runs one statement with many values at once, also after one has failed', async () => {
  const connection = await Connection.open(':memory:')
  const parse = (text) => connection.get('SELECT json(?) AS value', [text]).catch(() => 'failed')
  expect(await Promise.all(['1', '{', '3'].map(parse))).toEqual([{ value: '1' }, 'failed', { value: '3' }])
  await connection.close()
})

it('closes while queries still arrive, and refuses the late ones', async () => {
  const connection = await Connection.open(':memory:')
  const early = connection.get('SELECT 1 AS value')
  const closed = connection.close()
  const late = connection.get('SELECT 2 AS value').catch(() => 'refused')
  await closed
  expect([await early, await late]).toEqual([{ value: 1 }, 'refused'])
})
