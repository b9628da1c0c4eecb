import { expect, it } from 'vitest'
import { entriesBefore } from './sightings.ts'

// `ab1` is a move from commit a to b in second 1. `b1` is a look that found b in that second.
it.each([
  ['each in its own second', 'ab2 bc3 cd6', 'a1 c4 c5 d7', ['ab bc', '', 'cd']],
  ['a way there and back', 'ab2 ba3 ab5', 'a1 a4 b6', ['ab ba', 'ab']],
  ['commands after the last look', 'ab2 ba5 ab6', 'a1 b3', ['ab']],
  ['a command just before a look', 'ab2 bb2 bc4', 'a1 b2 c5', ['ab bb', 'bc']],
  ['a run of commands just after a look', 'za1 aa2 ab2 ba2 ab2', 'a2 b3', ['aa ab ba ab']],
  ['everything in one second', 'ab1 ba1 ab1', 'a1 b1 a1 b1', ['ab', 'ba', 'ab']],
  ['a commit that is dated by when its editor opened', 'ab2', 'a1 a3 b4', ['', 'ab']],
  ['an expired beginning', 'bc4', 'a1 b3 c5', ['', 'bc']],
  ['a missing line', 'ab2 cd3 de5', 'a1 d4 e6', ['', 'de']],
  ['a move back that was not logged', 'ab2', 'a1 b3 a4', ['ab', '']],
  ["another repository's log", 'xy2', 'a1 b3', ['']],
])('places %s', (_, log, looks, expected) => {
  const entries = log.split(' ').map(([old, tip, second]) => ({ old, tip, time: Number(second), message: '' }))
  const sightings = looks.split(' ').map(([head, second], seq) => ({ seq, head, time: Number(second) * 1000 + seq }))
  const placed = entriesBefore(entries, sightings).map((some) => some.map(({ old, tip }) => old + tip).join(' '))
  expect(placed).toEqual(['', ...expected])
})
