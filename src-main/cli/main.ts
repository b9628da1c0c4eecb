#!/usr/bin/env node
import { fileURLToPath } from 'node:url'
import { locateInstallation } from '../app/installation.ts'
import { runProgram } from './program.ts'

for (const stream of [process.stdout, process.stderr]) {
  // A reader that has seen enough, such as `head`, must not cut a restore short.
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error
  })
}

void runProgram(locateInstallation(import.meta.url, [fileURLToPath(import.meta.url), 'serve', '--background']))
