import { z } from 'zod'

const MIB = 1024 * 1024

export const settingsSchema = z.object({
  /** Names of folders that are never stored, written or deleted. */
  excludes: z.array(z.string().min(1)).default([]),
  /** The same for file name endings, with or without the dot. */
  excludeExtensions: z.array(z.string().min(1)).default([]),
  maxFileBytes: z
    .int()
    .positive()
    .default(100 * MIB),
  captureOnTurnStart: z.boolean().default(true),
  captureOnTurnEnd: z.boolean().default(true),
  /** A scan that takes longer gives no snapshot. It carries on, so that the next one is quick. */
  scanTimeoutMs: z.int().min(1).max(86_400_000).default(60_000),
  /** How many of a session's newest turns keep their snapshots. */
  maxSnapshotsPerSession: z.int().positive().default(200),
  /** Null keeps snapshots of any age. */
  maxAgeDays: z.number().positive().nullable().default(null),
  /** For the whole store, so a workspace cannot override it. */
  maxStoreBytes: z
    .int()
    .positive()
    .default(5 * 1024 * MIB),
  /** Checks every path at each snapshot, and does without Linux's change notices. */
  alwaysWalk: z.boolean().default(false),
  /** How long a turn waits for its snapshot before it goes on unprotected. */
  turnWaitMs: z.int().min(100).max(600_000).default(15_000),
})

export type Settings = z.output<typeof settingsSchema>
