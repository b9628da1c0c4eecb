// A write that has happened, as history keeps it.

export type RestoreKind = 'restore' | 'rewind' | 'undo' | 'revert'

/** `partly`: some path failed. `nothing`: no file was changed, and the conversation did not move. */
export type WriteOutcome = 'done' | 'partly' | 'nothing'

export interface RestoreRecord {
  readonly id: string
  readonly workspace: string
  readonly kind: RestoreKind
  readonly time: number
  /** Null when only the conversation was rewound, or the rescue is gone. */
  readonly rescue: string | null
  /** For a rewind: the session and turn it left, and the branch it made. */
  readonly rewound: {
    readonly session: string
    readonly turn: number
    readonly step?: number
    readonly branch: string
  } | null
  /** For a revert of one turn or step. */
  readonly reverted?: { readonly turn: number; readonly step?: number }
  /** For a restore of one hunk, or of some of its lines. */
  readonly isDrop?: true
  /** The write whose failed paths it tried again. The two are one action, and are undone together. */
  readonly retries?: string
  /** `unfinished`: it is under way or was interrupted, so `changed` says nothing yet. */
  readonly outcome: WriteOutcome | 'unfinished'
  /** How many paths it wrote or deleted. */
  readonly changed: number
  readonly undone: boolean
  /** Its rescue was deleted or has expired, so it cannot be undone. */
  readonly isRescueGone?: true
}

/** What a write is to the user. A rewind that left the conversation where it was is a restore. */
export const shownKindOf = ({ kind, rewound }: RestoreRecord): RestoreKind =>
  kind === 'rewind' && !rewound ? 'restore' : kind
