import { PROTOCOL_VERSION } from '../contract/dsh.ts'
import { Refused } from '../contract/refusal.ts'
import type { Output, Parsed } from '../contract/routes/index.ts'

export function answerHello(plugin: Parsed<'hello'>, version: string): Output<'hello'> {
  if (plugin.protocol > PROTOCOL_VERSION) {
    throw new Refused('update-app', `Turnback ${version} is too old for plugin ${plugin.version}; update Turnback.`)
  }
  if (plugin.protocol < PROTOCOL_VERSION) {
    throw new Refused(
      'update-plugin',
      `Plugin ${plugin.version} is too old for Turnback ${version}; run "turnback pair" and restart DSH.`,
    )
  }
  return { protocol: PROTOCOL_VERSION, version }
}
