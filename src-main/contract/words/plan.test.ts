import { expect, it } from 'vitest'
import { joinSentences } from './plan.ts'

it('puts a space between sentences, except after a Chinese full stop', () => {
  expect(joinSentences([undefined, 'One.', false, 'Two.', ''])).toBe('One. Two.')
  expect(joinSentences(['一。', '二。', 'EACCES.', '三。'])).toBe('一。二。EACCES. 三。')
})
