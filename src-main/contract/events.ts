/** Sent as server-sent events on `GET /v1/events`. They say what to fetch again, and carry no history themselves. */
export type AppEvent =
  | { readonly type: 'workspaces' }
  | { readonly type: 'timeline'; readonly workspace: string }
  /** Pairings, attached DSH processes or settings changed. */
  | { readonly type: 'app' }
  | {
      readonly type: 'progress'
      readonly workspace: string
      readonly task: 'capture' | 'restore'
      /** The task is over when they are equal. */
      readonly done: number
      readonly total: number
    }
