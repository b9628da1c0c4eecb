import { expect, test } from 'vitest'
import { routes } from '../routes/index.ts'
import { wordCard } from './cards.ts'

const word = (card) => wordCard(routes['cards/word'].input.parse(card))
const plan = { token: 't', canRestore: true, canBranch: true, working: false, changes: [], skipped: [], failed: [] }

test('a turn is named for what started it, and its gap is explained', () => {
  const value = [
    { turn: 1, prompt: '', trigger: 'user', gap: 'app-unreachable' },
    { turn: 2, prompt: '', trigger: 'tool-jobs', gap: null },
    { turn: 3, prompt: '', trigger: 'constructor', gap: null },
  ]
  expect(word({ card: 'points', value }).slice(1)).toEqual([
    '3. (started by constructor)',
    '2. (started by a background job that finished)',
    '1. [no snapshot: Turnback could not be reached] (no prompt)',
  ])
})

test('a preview words its warnings and reasons', () => {
  const value = {
    ...plan,
    warnings: ['git-head-moved'],
    skipped: [{ path: 'big.bin', reason: 'unknown-then', cause: 'too-large' }],
    failed: [{ path: 'a.txt', reason: 'blocked', message: 'A repository is in the way.' }],
  }
  expect(word({ card: 'preview', turn: 2, value }).slice(1)).toEqual([
    'Warning: git has moved to another commit. The files go back, but the repository does not.',
    'Confirm within 5 minutes: /rewind 2 --confirm t',
    'Cannot restore a.txt: A repository is in the way.',
    'Left alone big.bin (not in the snapshot: over the size limit)',
  ])
})

test('a long list is cut, and says how much is missing', () => {
  const changes = Array.from({ length: 205 }, (_, index) => ({ path: `f${index}`, action: 'delete' }))
  const lines = word({ card: 'preview', turn: 1, value: { ...plan, warnings: [], changes } })
  expect(lines.slice(-2)).toEqual(['200. delete f199', '… and 5 more'])
})

test("a preview lists others' work first, under its own number, however long the list", () => {
  const changes = Array.from({ length: 205 }, (_, index) => ({ path: `f${index}`, action: 'delete' }))
  const lines = word({ card: 'preview', turn: 1, value: { ...plan, warnings: [], changes, othersWork: ['f204'] } })
  expect(lines.slice(2, 4)).toEqual(["205. delete f204 (may not be this session's)", '1. delete f0'])
})

test('a clean-up says what its figures leave out', () => {
  expect(word({ card: 'cleanup', value: { token: 't', snapshots: 0, bytes: 0, staysOverQuota: true } })).toEqual([
    'Clean-up removes 0 snapshots.',
    'Confirm: /rewind cleanup --confirm t',
    'Clean-up compacts the store, which may still free some space.',
    'What must be kept is over the quota by itself, so history may stay over it.',
  ])
  expect(word({ card: 'cleaned', value: { removedSnapshots: 1, freedBytes: 0, passedOver: 2 } })[1]).toBe(
    'The preview also listed 2 snapshots that had gone by then, or had to stay.',
  )
})
