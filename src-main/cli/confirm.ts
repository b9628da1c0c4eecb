import { createInterface } from 'node:readline'
import { Refused } from '../contract/refusal.ts'

/** A piped answer is there at once. A pipe that stays silent has nobody behind it. */
const PIPE_WAIT_MS = 1000

/** Returns on a yes, and refuses on anything else. */
export async function confirm(question: string): Promise<void> {
  const { stdin, stderr } = process
  stderr.write(`${question} [y/N] `)
  const lines = createInterface({ input: stdin, signal: stdin.isTTY ? undefined : AbortSignal.timeout(PIPE_WAIT_MS) })
  const answer = await lines[Symbol.asyncIterator]().next()
  lines.close()
  if (!stdin.isTTY) stdin.destroy()
  if (!stdin.isTTY || answer.done) stderr.write('\n')

  if (answer.done) throw new Refused('cancelled', 'Nothing was changed, since nobody confirmed; add --yes to go ahead.')
  if (!/^y(es)?$/i.test(answer.value.trim())) throw new Refused('cancelled', 'Nothing was changed.')
}
