import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { Timeline } from '../../src-main/contract/history.ts'
import { call } from '../api/client.ts'

/** A workspace's whole timeline. Its newest rows come first, and stand in until the rest is there. */
export function useTimeline(workspace: string, session: string | undefined): UseQueryResult<Timeline> {
  const newest = useQuery({
    queryKey: ['timeline/newest', { workspace }],
    queryFn: ({ signal }) => call('timeline/newest', { workspace }, { signal }),
    enabled: session === undefined,
    gcTime: 0,
  })
  return useQuery({
    queryKey: ['timeline', { workspace, session }],
    queryFn: ({ signal }) => call('timeline', { workspace, session }, { signal }),
    enabled: session !== undefined || !newest.isPending,
    placeholderData: session === undefined ? newest.data : undefined,
  })
}
