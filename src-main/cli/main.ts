#!/usr/bin/env node
import { fileURLToPath } from 'node:url'
import { locateInstallation } from '../app/installation.ts'
import { runProgram } from './program.ts'

for (const stream of [process.stdout, process.stderr]) {
  // A reader that has seen enough, such as `head`, must not cut a restore short.
  stream.on('error', (error: NodeJS.ErrnoException) => {
    // On Windows, Node 20 can report a closed pipe as EOF.
    if (error.code !== 'EPIPE' && error.code !== 'EOF') throw error
  })
}

void runProgram(locateInstallation(import.meta.url, [fileURLToPath(import.meta.url), 'serve', '--background']))
