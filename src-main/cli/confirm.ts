import { createInterface } from 'node:readline'
import { Refused } from '../contract/refusal.ts'

/** A piped answer is there at once. A pipe that stays silent has nobody behind it. */
const PIPE_WAIT_MS = 2000

/** Returns on a yes, and refuses on anything else. */
export async function confirm(question: string): Promise<void> {
  process.stderr.write(`${question} [y/N] `)
  const answer = await readAnswer()
  if (!process.stdin.isTTY || answer === undefined) process.stderr.write('\n')

  if (answer === undefined) {
    throw new Refused('cancelled', 'Nothing was changed, since nobody confirmed; add --yes to go ahead.')
  }
  if (!/^y(es)?$/i.test(answer.trim())) throw new Refused('cancelled', 'Nothing was changed.')
}

/** A pipe gets to answer once, so that it never agrees to a second plan unseen. */
async function readAnswer(): Promise<string | undefined> {
  const { stdin } = process
  if (!stdin.readable) return undefined
  const lines = createInterface({ input: stdin, signal: stdin.isTTY ? undefined : AbortSignal.timeout(PIPE_WAIT_MS) })
  const first = await lines[Symbol.asyncIterator]().next()
  lines.close()
  if (!stdin.isTTY) stdin.destroy()
  return first.done ? undefined : first.value
}
