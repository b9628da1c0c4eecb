import { expect, test } from 'vitest'
import { zh } from './strings-zh.ts'
import { en } from './strings.ts'
import { turnPicker } from './turn-picker.ts'

const value = [
  { turn: 1, prompt: 'Add a cart', trigger: 'user' },
  { turn: 2, prompt: '', trigger: 'tool-jobs' },
]

test.each([
  [en, 'Started by a background job that finished'],
  [zh, '由已结束的后台任务触发'],
])('a turn with no prompt is named for what started it (%#)', async (words, name) => {
  const t = (key, values) => words[key].replace(/\{(\w+)\}/g, (_, field) => values[field])
  const picker = turnPicker({ t, host: { call: async () => ({ ok: true, value }) } })
  expect((await picker.options({ sessionId: 's' })).map(({ label }) => label)).toEqual([name, 'Add a cart'])
})
