import type { PageCalls } from '../page-contract.ts'
import { ProblemError } from '../problem.ts'

/** Any local program can call the channel, so each field is checked before use. */
export type Handlers<Names extends keyof PageCalls = keyof PageCalls> = {
  readonly [Name in Names]: (
    input: Partial<Record<keyof PageCalls[Name]['input'], unknown>>,
    gone?: AbortSignal,
  ) => Promise<PageCalls[Name]['output']>
}

export function textIn(value: unknown, field: string): string {
  if (typeof value !== 'string') throw new ProblemError('bad-request', `"${field}" must be text.`)
  return value
}

export function numberIn(value: unknown, field: string): number {
  if (typeof value !== 'number') throw new ProblemError('bad-request', `"${field}" must be a number.`)
  return value
}
