import { expect, it } from 'vitest'
import { summarize } from './tool-calls.ts'

it.each([
  ['bash', { command: 'view', description: 'Look' }, 'view', true],
  ['pwsh', { command: 'Remove-Item a', description: 'Tidy' }, 'Remove-Item a', true],
  ['str_replace_editor', { command: 'create', path: '/a' }, '/a', true],
  ['str_replace_editor', { command: 'view', path: '/a' }, '/a', false],
  ['wait_agent', {}, '', false],
  ['schedule_list', {}, '', false],
  ['unheard-of', null, '', true],
])('names a call of %s with %j, and knows whether it can write', (name, input, command, writes) => {
  expect(summarize({ name, arguments: input })).toEqual({ tool: name, command, writes })
})
