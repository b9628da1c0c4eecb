import fc from 'fast-check'
import { expect, it } from 'vitest'
import { bytesToName, nameToBytes } from './names.ts'

it('gives any bytes a name that survives as text and leads back to them', () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 3 }),
    fc.constantFrom('a', '中', '\u{10FEFE}', '\uFFFD').map((text) => Buffer.from(text)),
  )
  const property = fc.property(fc.array(piece), (pieces) => {
    const bytes = Buffer.concat(pieces)
    expect(nameToBytes(Buffer.from(bytesToName(bytes)).toString())).toEqual(bytes)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

it('leaves a UTF-8 name as it is', () => {
  expect(bytesToName(Buffer.from('\uFEFF报告 😀'))).toBe('\uFEFF报告 😀')
})
