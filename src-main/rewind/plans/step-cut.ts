import { Refused } from '../../contract/refusal.ts'
import type { Reader } from '../../engine/store/database.ts'
import { stepsOf, type StoredStep, unknownStep } from '../../history/records/steps.ts'
import type { StoredTurn } from '../../history/records/turns.ts'

/**
 * The step that a rewind to before `asked` returns to. A conversation can be cut only between the model's answers,
 * so the files go back to before the first call of the same answer.
 */
export async function stepToCutAt(reader: Reader, turn: StoredTurn, asked: number): Promise<StoredStep> {
  const steps = await stepsOf(reader, turn)
  const step = steps.find(({ number }) => number === asked)
  if (!step) throw unknownStep(turn, asked)
  if (step.modelStep === null)
    throw new Refused('unknown-step', `The start of step ${asked} was not recorded, so rewind to an earlier one.`)
  return steps.find(({ modelStep }) => modelStep === step.modelStep) ?? step
}
