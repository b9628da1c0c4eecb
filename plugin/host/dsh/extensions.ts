// What the plugin adds to DSH's host: a service and typed commands. One that DSH refuses is logged and left out.
import type { Agent, HostContext } from './types.ts'

export interface Card {
  readonly kind: 'success' | 'error'
  readonly text: string
}

export interface TypedCommand {
  readonly name: string
  readonly description: string
  readonly hint: string
  readonly run: (session: string, input: string) => Promise<Card>
}

interface CommandDefinition {
  readonly name: string
  readonly description: string
  readonly input: { readonly hint: string }
  handler(invocation: { agent: Agent; rawInput: string }): Promise<Card>
}

interface WithCommands {
  readonly commands: { register(definition: CommandDefinition): unknown }
}

export type ExtensibleContext = HostContext & {
  provide(name: string, service: object): unknown
  inject(names: ['commands'], use: (child: WithCommands) => void): unknown
}

export function extendDsh(
  ctx: ExtensibleContext,
  service: object,
  commands: readonly TypedCommand[],
  warn: (error: unknown) => void,
): void {
  // Another rewind plugin may have taken a name.
  const attempt = (add: () => unknown): void => {
    try {
      add()
    } catch (error) {
      warn(error)
    }
  }
  attempt(() => ctx.provide('turnback', service))
  // In a profile without commands this is never called.
  ctx.inject(['commands'], (child: WithCommands) => {
    for (const { name, description, hint, run } of commands) {
      attempt(() =>
        child.commands.register({
          name,
          description,
          input: { hint },
          handler: ({ agent, rawInput }) => run(agent.session.header.id, rawInput),
        }),
      )
    }
  })
}
