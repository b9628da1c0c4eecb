import DataLoader from 'dataloader'

/** Long enough for files that only scroll past to withdraw their question. */
const GATHER_MS = 150

/** Sends the questions of one moment as one request, without those that were withdrawn meanwhile. */
export function gathered<Question, Answer>(
  ask: (questions: Question[]) => Promise<readonly Answer[]>,
  maxBatchSize: number,
): (question: Question, signal: AbortSignal) => Promise<Answer> {
  const loader = new DataLoader<{ readonly question: Question; readonly signal: AbortSignal }, Answer>(
    async (all) => {
      const asked = all.filter(({ signal }) => !signal.aborted)
      const answers = asked.length > 0 ? await ask(asked.map(({ question }) => question)) : []
      return all.map((each) => answers[asked.indexOf(each)] ?? new Error('The question was withdrawn.'))
    },
    { cache: false, maxBatchSize, batchScheduleFn: (send) => setTimeout(send, GATHER_MS) },
  )
  return (question, signal) => loader.load({ question, signal })
}
