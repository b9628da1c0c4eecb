import { execFile } from 'node:child_process'
import { cpSync, readFileSync, symlinkSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { expect } from '@playwright/test'
import { succeeded } from './machine.ts'

const root = resolve(import.meta.dirname, '../../..')
export const manual = readFileSync(join(root, 'docs/plugin-service.md'), 'utf8')

/** Installs two plugins that inject `turnback`: `consumer-plugin.mjs`, and the manual's example, which must compile. */
export async function installConsumers(machine) {
  const folder = join(machine.home, 'consumer')
  const files = {
    'package.json': JSON.stringify({
      name: 'consumer',
      version: '1.0.0',
      type: 'module',
      exports: { '.': './index.mjs', './example': './example.js', './package.json': './package.json' },
      dsh: { bundle: { patch: './patch.yml' } },
    }),
    'patch.yml': '- insert:\n    - { id: consumer, name: consumer }\n    - { id: example, name: consumer/example }\n',
    'index.mjs': readFileSync(join(import.meta.dirname, 'consumer-plugin.mjs')),
    'example.ts': /```ts\r?\n(.*?)```/s.exec(manual)[1],
    'tsconfig.json': JSON.stringify({
      compilerOptions: { strict: true, module: 'nodenext', target: 'es2023', skipLibCheck: true },
      files: ['example.ts'],
    }),
  }
  machine.write(Object.fromEntries(Object.entries(files).map(([name, content]) => [join(folder, name), content])))
  for (const file of ['package.json', 'service.d.ts', 'host/service-types.d.ts'])
    cpSync(join(root, 'plugin', file), join(folder, 'node_modules/dsh-turnback', file))
  const dshPackages = join(root, 'e2e/dsh/node_modules/.pnpm/node_modules/@deepseek-ai')
  symlinkSync(dshPackages, join(folder, 'node_modules/@deepseek-ai'), 'junction')
  const tsc = join(root, 'node_modules/typescript/bin/tsc')
  await promisify(execFile)(process.execPath, [tsc, '-p', folder]).catch((error) => {
    expect(error.stdout).toBe('')
    throw error
  })
  await succeeded(machine.dsh('plugin', '--profile', 'web', 'add', folder))
}

/** The names in backticks in one column of the manual's table that starts with `heading`, row by row. */
export function manualColumn(heading, column) {
  const table = manual.split(/(?:\r?\n){2}/).find((block) => block.startsWith(`| ${heading} `))
  const rows = table.split('\n').slice(2)
  return rows.map((row) => [...row.split('|')[column + 1].matchAll(/`([\w-]+)/g)].map(([, name]) => name))
}
