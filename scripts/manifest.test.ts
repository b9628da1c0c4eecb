import { expect, test } from 'vitest'
import { read } from './docs/manual.ts'

test('package.json names no key twice, as a merge can leave it', () => {
  const text = read('package.json')
  expect(text).toBe(`${JSON.stringify(JSON.parse(text), null, 2)}\n`)
})
