import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query'
import { useDeferredValue, useEffect, useRef } from 'react'
import { NOW } from '../../../src-main/contract/history.ts'
import type { Review } from '../../../src-main/contract/review.ts'
import type { Input } from '../../../src-main/contract/routes/index.ts'
import { call } from '../../api/client.ts'
import { LIVE_MS, upToNow } from '../../api/queries.ts'

/** Of a longer review, these are drawn while the rest is read. */
const FIRST_FILES = 200

/** Reads a review, and keeps it up with the files. */
export function useReview(input: Input<'review/read'>): UseQueryResult<Review> {
  const { workspace } = input
  // A list that is on show never shrinks to its first files, which would lose the reader's place.
  const isShown = useRef(false)
  const review = useQuery({
    ...upToNow('review/read', input),
    async queryFn({ client, queryKey, signal }) {
      const known = client.getQueryData<Review>(queryKey)
      const mayHold = known?.span.to === NOW && !known.isPartial
      if (mayHold && (await call('review/revision', { workspace }, { signal })).revision === known.revision)
        return known
      const read = await call('review/read', { ...input, limit: isShown.current ? undefined : FIRST_FILES }, { signal })
      isShown.current = true
      return read
    },
    // Edits made in another program send no event.
    refetchInterval: ({ state }) => state.data?.span.to === NOW && LIVE_MS,
    placeholderData: keepPreviousData,
    // What is read next must be what Done and the marks have left.
    gcTime: 0,
  })
  const { data, refetch } = review
  // Deferred, so that the first diffs are asked for before the app is busy with the rest.
  const lacksFiles = useDeferredValue(data?.isPartial)
  useEffect(() => void (lacksFiles && refetch()), [lacksFiles, refetch])
  return review
}
