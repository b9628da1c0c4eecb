import type { DshCommands } from '../../contract/dsh.ts'
import { causeOf, Refused } from '../../contract/refusal.ts'
import type { Handlers } from '../../contract/routes/index.ts'
import type { Engine } from '../../engine/engine.ts'
import { getSession } from '../../history/records/sessions.ts'
import { type DshGateway, findBrancher } from '../dsh/gateway.ts'

const ANSWER_TIMEOUT_MS = 30_000

/** Reading a turn's prompt for editing, and sending the edited one into a branch. */
export function promptHandlers({ db }: Engine, dsh: DshGateway): Handlers<'prompts/read' | 'prompts/send'> {
  async function ask<Name extends 'read-prompt' | 'prompt'>(
    name: Name,
    input: DshCommands[Name]['input'],
    failure: string,
  ): Promise<DshCommands[Name]['output']> {
    const instance = findBrancher(dsh, await getSession(db, input.session))
    if (!instance) throw new Refused('dsh-not-attached', 'No running DSH has that conversation, so open DSH first.')
    return dsh.send(instance.id, name, input, ANSWER_TIMEOUT_MS).catch((error: unknown) => {
      throw new Refused('prompt-failed', `${failure} (${causeOf(error)}).`)
    })
  }

  return {
    'prompts/read': (input) => ask('read-prompt', input, 'DSH could not read the prompt'),
    'prompts/send': (input) => ask('prompt', input, 'DSH did not confirm that it took the prompt'),
  }
}
