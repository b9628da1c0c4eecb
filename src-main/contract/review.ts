import type { Change } from './files.ts'
import type { Span, TurnPlace } from './steps.ts'

export interface ReviewedChange extends Change {
  /** Stands for this very change. The file has another once it changes again. */
  readonly mark: string
  readonly isViewed: boolean
}

export interface Review {
  /** It ends at `NOW` for work that the files still follow. */
  readonly span: Span
  /** `oldest`: nothing was reviewed yet, so it starts at the oldest snapshot. `work`: at a session's or turn's start. */
  readonly start: { readonly kind: 'review' | 'oldest' | 'work'; readonly time: number }
  /** Names the files as this answer saw them, for `review/done`. */
  readonly shown: number
  /** Nothing that is new since the last review is missing here, so `review/done` would pass over nothing unseen. */
  readonly hasAllNew: boolean
  /** The answer still holds while `review/revision` gives this. */
  readonly revision: string
  readonly changes: readonly ReviewedChange[]
  /** `limit` was reached, so there may be more changes than these. */
  readonly isPartial?: true
  /** How many changes to ignored data were left out, if any. */
  readonly ignored?: number
  /** A session's turns whose changes are missing, or cannot be told from those of others, for lack of a snapshot. */
  readonly unprotectedTurns: readonly number[]
}

/** One of those whom a hunk is put down to. */
export type Credit =
  | (TurnPlace & { readonly kind: 'turn'; readonly isSure: boolean })
  | { readonly kind: 'outside'; readonly isSure: boolean }
  | { readonly kind: 'restore' | 'unknown' }
