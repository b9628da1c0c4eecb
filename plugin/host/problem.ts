import type { Problem } from './page-contract.ts'

/** An expected failure, with a code that the page translates. */
export class ProblemError extends Error {
  readonly code: Problem['code']

  constructor(code: Problem['code'], message: string) {
    super(message)
    this.code = code
  }
}

export const problemOf = (error: unknown): Problem => ({
  code: error instanceof ProblemError ? error.code : 'internal',
  message: error instanceof Error ? error.message : String(error),
})

export const systemCodeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | null)?.code
