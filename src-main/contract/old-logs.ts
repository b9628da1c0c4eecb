/** Why a log is left as it is. */
export type LogObstacle =
  | 'loaded'
  /** A newer DSH has written a higher-numbered log beside it, and reads only that one. */
  | 'superseded'
  | 'truncated'
  | 'damaged'
  /** A header or a dsh-filesnap event of a shape for which the mark is not known to be safe. */
  | 'unexpected'
  | 'not-a-file'
  | 'too-large'
  | 'changed'

/** A session's log that holds unmarked dsh-filesnap events, or that could not be read to its end. */
export interface OldLog {
  readonly session: string
  /** Empty where the log has none. */
  readonly title: string
  readonly file: string
  /** The events that lack the mark, or that got it. */
  readonly events: number
  readonly state: 'ready' | 'migrated' | 'failed' | LogObstacle
  /** With `migrated`. */
  readonly backup?: string
  /** Why it is left as it is, in English. */
  readonly detail?: string
}

export interface OldLogReport {
  readonly dshHome: string
  /** How many logs were looked at, those that need nothing included. */
  readonly checked: number
  readonly logs: readonly OldLog[]
}

export interface OldLogScan extends OldLogReport {
  /** Confirms this scan, once. */
  readonly id: string
  readonly expiresAt: number
}
