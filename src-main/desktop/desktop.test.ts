import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { PROJECT } from '../testing/sandbox.ts'
import { isAppPage } from './policy.ts'

it('builds Electron into desktop.js alone, so that the rest runs under plain Node', () => {
  const built = join(PROJECT, 'out/main')
  const importers = fs
    .readdirSync(built, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.[cm]?js$/.test(file))
    .filter((file) => /(from|import|require)\s*\(?["']electron["'/]/.test(fs.readFileSync(join(built, file), 'utf8')))
  expect(importers).toEqual(['desktop.js'])
})

it.each([
  ['http://127.0.0.1:4000/#settings', true],
  ['http://127.0.0.1:4001/', false],
  ['http://127.0.0.1:4000@example.test/', false],
  ['file:///index.html', false],
  ['not an address', false],
  [undefined, false],
])('decides whether %s is a page of the app', (url, expected) => {
  expect(isAppPage(url, 'http://127.0.0.1:4000/#code=abc')).toBe(expected)
})
