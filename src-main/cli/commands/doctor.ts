import { resolve } from 'node:path'
import type { Command } from 'commander'
import { counted } from '../../contract/amounts.ts'
import type { Context } from '../context.ts'
import type { Check } from '../doctor/check.ts'
import { dshHomeOption } from './pairing.ts'

export function addDoctorCommand(program: Command, context: Context): void {
  program
    .command('doctor')
    .description('check DSH, the plugin, the pairing, versions and the store, and say how to fix each fault')
    .addOption(dshHomeOption())
    .action(async ({ dshHome }: { dshHome?: string }) => {
      const { examine } = await import('../doctor/examine.ts')
      const checks = await examine(context, resolve(dshHome ?? context.installation.dshHome))
      const faults = checks.filter(({ state }) => state === 'fault').length
      context.report({ healthy: faults === 0, checks }, () => [
        ...checks.flatMap(describeCheck),
        '',
        faults === 0 ? 'Found no fault.' : `Found ${counted(faults, 'fault')}.`,
      ])
      if (faults > 0) process.exitCode = 1
    })
}

const describeCheck = ({ name, state, message, fix }: Check): string[] => [
  `${state.padEnd(9)}${name.padEnd(10)}${message}`,
  ...(fix === null ? [] : [`${' '.repeat(19)}Fix: ${fix}`]),
]
