// What the browser half may ask of the host half. It carries no token, and the page never names a file.
import type { Gap } from '../../src-main/contract/history.ts'
import type { Plan, RestoreResult } from '../../src-main/contract/plan.ts'
import type { RefusalCode } from '../../src-main/contract/refusal.ts'
import type { Interrupted } from '../../src-main/contract/storage.ts'

export const CHANNEL = '/turnback'
/** Under DSH's `/api`, for hosts on which a plugin cannot have a channel of its own. */
export const FALLBACK_ENDPOINT = 'turnback/call'

/** Why the plugin cannot talk to the app. */
export type LinkProblem =
  'not-paired' | 'revoked' | 'quit' | 'not-running' | 'not-answering' | 'update-app' | 'update-plugin'

export type LinkState = 'connecting' | 'connected' | LinkProblem

export type GapCause = Gap['reason'] | Exclude<LinkProblem, 'not-answering'>

export type Protection =
  /** `partial`: it has its snapshot, but a file was changed without its pre-image. */
  | { readonly state: 'protected' | 'partial' | 'saving' | 'unknown' }
  | { readonly state: 'unprotected'; readonly cause: GapCause; readonly detail?: string }

export interface Problem {
  readonly code: RefusalCode | LinkProblem | 'bad-code' | 'cut-short' | 'dsh-unreachable'
  readonly message: string
}

export type PageReply<Value> =
  { readonly ok: true; readonly value: Value } | { readonly ok: false; readonly refusal: Problem }

export interface HostState {
  /** Changes whenever something that the page shows may have. */
  readonly revision: string
  readonly link: LinkState
  /** The app asked for a session to be shown, and no page has taken the request yet. */
  readonly opening: boolean
}

export interface Opening {
  readonly session: string
  readonly prompt: string
}

export interface Recovery {
  /** The id of an interrupted restore. */
  readonly restore: string
  readonly action: 'finish' | 'rollback'
}

export interface PageCalls {
  /** With `after`, a long poll: it answers once the revision is another one. */
  watch: { input: { after?: string }; output: HostState }
  'take-opening': { input: object; output: Opening | null }
  /** By turn number, inherited turns included. Null for a subagent, whose work belongs to its parent's turns. */
  protection: { input: { session: string }; output: Readonly<Record<number, Protection>> | null }
  plan: { input: { session: string; turn: number }; output: Plan }
  /** In every workspace, newest first. It does not start the app. */
  interrupted: { input: object; output: readonly Interrupted[] }
  recover: { input: Recovery; output: Plan }
  /** `unticked` holds indexes into the plan's items. A path outside the workspace needs its index in `outside`. */
  apply: { input: { plan: string; unticked: number[]; outside: number[] }; output: RestoreResult }
  /** `shown` is false when Turnback has no window open. */
  reveal: { input: { session: string; turn: number }; output: { shown: boolean } }
  pair: { input: { code: string }; output: null }
  /** Starts the app if it may. */
  connect: { input: object; output: null }
}
