import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createSandbox, PROJECT } from '../testing/sandbox.ts'

it('builds Electron into desktop.js alone, so that the rest runs under plain Node', () => {
  const built = join(PROJECT, 'out/main')
  const importers = fs
    .readdirSync(built, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.[cm]?js$/.test(file))
    .filter((file) => /(from|import|require)\s*\(?["']electron["'/]/.test(fs.readFileSync(join(built, file), 'utf8')))
  expect(importers).toEqual(['desktop.js'])
})

it('runs the command under Electron as Node, and tells the plugin to start it that way', async () => {
  const box = createSandbox()
  const asElectron = join(box.root, 'as-electron.cjs')
  fs.writeFileSync(
    asElectron,
    `process.versions.electron = '45.0.0'
    const Module = require('node:module')
    const load = Module._load
    Module._load = (name, ...rest) => load(name === 'original-fs' ? 'node:fs' : name, ...rest)`,
  )
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(asElectron)}` }
  const app = await box.serve([], { env })
  fs.mkdirSync(box.dshHome)
  await app.call('pairings/pair', {}, app.ownerToken)
  expect(box.pairingFile().launch.env).toMatchObject({ ELECTRON_RUN_AS_NODE: '1' })
})
