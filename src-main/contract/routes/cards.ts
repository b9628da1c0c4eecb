import { z } from 'zod'
import { returns } from './route.ts'

const notes = z.array(z.object({ path: z.string(), reason: z.string(), cause: z.string().optional() }))
const failures = z.array(z.object({ path: z.string(), message: z.string() }))
const names = z.array(z.string())
const number = z.number()

/** Each is what a method of the plugin's service returned. */
const card = z.discriminatedUnion('card', [
  z.object({
    card: z.literal('points'),
    value: z.array(z.object({ turn: number, prompt: z.string(), trigger: z.string(), gap: z.string().nullable() })),
  }),
  z.object({
    card: z.literal('preview'),
    turn: number,
    value: z.object({
      token: z.string(),
      canRestore: z.boolean(),
      canBranch: z.boolean(),
      working: z.boolean(),
      changes: z.array(z.object({ path: z.string(), action: z.enum(['restore', 'delete']) })),
      othersWork: names.default([]),
      skipped: notes,
      failed: failures,
      warnings: names,
    }),
  }),
  z.object({ card: z.literal('leftovers'), value: z.object({ skipped: notes, failed: failures, notCarried: names }) }),
  z.object({
    card: z.literal('status'),
    value: z.object({
      turns: number,
      gaps: z.array(number),
      partial: z.array(number),
      unprotected: notes,
      snapshots: number,
      bytesOnDisk: number,
      limit: number,
      damaged: number,
    }),
  }),
  z.object({ card: z.literal('cleanup'), value: z.object({ token: z.string(), snapshots: number, bytes: number }) }),
  z.object({ card: z.literal('cleaned'), value: z.object({ removedSnapshots: number, freedBytes: number }) }),
])

export const cardRoutes = {
  /** The lines of the card that a typed command leaves in DSH. It reads and changes nothing. */
  'cards/word': returns<readonly string[]>()('token', card),
}
