import { z } from 'zod'
import type { Step, StepCoverage } from '../steps.ts'
import { id, returns } from './route.ts'

const turn = z.int().positive()

export const stepRoutes = {
  /** A turn of the session's conversation, whoever ran it. */
  'steps/list': returns<{ steps: Step[]; coverage: StepCoverage }>()('token', z.object({ session: id, turn })),
  /** Answers once the files are saved as they are before a tool call. Past `deadline` the call counts as missed. */
  'steps/start': returns<null>()(
    'token',
    z.object({
      session: id,
      turn,
      /** Names the call within its turn. */
      call: id,
      tool: z.string().max(200),
      command: z.string(),
      subagent: z.string().max(200).optional(),
      /** False for a tool that only reads, or that only holds other calls. What changes meanwhile is not its work. */
      writes: z.boolean().default(true),
      deadline: z.number(),
    }),
  ),
  /** A background job's call ends when the job does. */
  'steps/end': returns<null>()(
    'token',
    z.object({ session: id, turn, call: id, doubt: z.enum(['approval', 'background']).optional() }),
  ),
}
