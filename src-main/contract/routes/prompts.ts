import { z } from 'zod'
import { id, returns } from './route.ts'

export const promptRoutes = {
  /** A turn's whole prompt, which only DSH has. */
  'prompts/read': returns<{ prompt: string }>()('owner', z.object({ session: id, turn: z.int().positive() })),
  /** Makes the agent act, so no token kept in a file may call it. Repeating a request sends nothing more. */
  'prompts/send': returns<null>()(
    'owner',
    z.object({ session: id, prompt: z.string().regex(/\S/, 'must not be blank'), request: id }),
  ),
}
