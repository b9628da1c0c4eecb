import { expect, test } from 'vitest'
import { resultTitle } from './result-title.ts'
import { en } from './strings.ts'

const t = (key, values = {}) => en[key].replace(/\{(\w+)\}/g, (_, name) => values[name])
const revert = { session: 's', revert: 7 }
const wrote = { outcome: 'done', restored: ['a'], deleted: [], skipped: [], open: null }

test.each([
  ['Turn 7 is reverted', revert, {}],
  ['Nothing was changed', revert, { outcome: 'nothing', restored: [] }],
  ['Nothing was changed', { session: 's', snapshot: 'x' }, { outcome: 'nothing', restored: [] }],
  ['Nothing was changed', revert, { outcome: 'partly', restored: [] }],
  ['Turn 7 is reverted in part', revert, { outcome: 'partly' }],
  ['Turn 7 is reverted in part', revert, { skipped: [{ path: 'b', reason: 'shared' }] }],
  ['Undone', { session: 's', undo: 'x', isFilesOnly: true }, {}],
  ['The restore is still unfinished', { restore: 'x', action: 'rollback', kind: 'restore' }, { outcome: 'partly' }],
  ['The rewind is rolled back', { restore: 'x', action: 'rollback', kind: 'rewind' }, {}],
  ['The restore is finished', { session: 's', snapshot: 'x' }, {}],
  ['Finished, with problems', { session: 's', turn: 2 }, { outcome: 'partly', restored: [], open: {} }],
])('"%s" heads the result of %o with %o', (title, target, result) => {
  expect(resultTitle(t, target, { ...wrote, ...result })).toBe(title)
})
