import { useMemo } from 'react'
import { viewerOf, type Viewer } from '../../src-main/contract/authors.ts'
import type { Session } from '../../src-main/contract/history.ts'
import { useNavigation } from '../shell/navigation.ts'
import { useTimeline } from '../shell/use-timeline.ts'

export interface Onlooker {
  readonly viewer: Viewer
  /** Every session of the workspace. */
  readonly sessions: readonly Session[]
}

/** "This session" is `session`, or else the one on show, or else the one that the files last followed. */
export function useOnlooker(workspace: string, session?: string): Onlooker {
  const viewed = useNavigation((navigation) => navigation.session)
  const { data } = useTimeline(workspace, viewed ?? undefined)
  const looking = session ?? viewed ?? data?.currentSession ?? null
  const sessions = data?.sessions
  return useMemo(() => ({ viewer: viewerOf(sessions ?? [], looking), sessions: sessions ?? [] }), [sessions, looking])
}
