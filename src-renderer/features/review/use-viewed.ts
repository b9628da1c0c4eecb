import { useMemo, useState } from 'react'
import type { ReviewedChange } from '../../../src-main/contract/review.ts'
import { call } from '../../api/client.ts'
import type { ViewedMarks } from '../stream/props.ts'

interface Viewed {
  readonly marks: ViewedMarks
  readonly count: number
  readonly markAll: () => void
  /** Why the last mark was not kept. */
  readonly error: unknown
}

/** A mark shows at once, and goes again if the app cannot keep it. */
export function useViewed(workspace: string, changes: readonly ReviewedChange[]): Viewed {
  const [pressed, setPressed] = useState<ReadonlyMap<string, boolean>>(new Map())
  const [error, setError] = useState<unknown>()
  return useMemo(() => {
    const byPath = new Map(changes.map((change) => [change.path, change]))
    const isViewed = (change: ReviewedChange): boolean => pressed.get(change.mark) ?? change.isViewed
    function mark(some: readonly ReviewedChange[], viewed: boolean): void {
      const marks = some.map((change) => change.mark)
      const show = (value: boolean): void =>
        setPressed((known) => new Map([...known, ...marks.map((each) => [each, value] as const)]))
      show(viewed)
      setError(undefined)
      call('review/mark', { workspace, marks, viewed }).catch((refusal: unknown) => {
        show(!viewed)
        setError(refusal)
      })
    }
    return {
      // A file that has left the review may still stand there, for its Undo.
      marks: {
        has: ({ path }) => byPath.has(path) && isViewed(byPath.get(path)!),
        set: ({ path }, viewed) => byPath.has(path) && mark([byPath.get(path)!], viewed),
      },
      count: changes.filter(isViewed).length,
      markAll: () => mark(changes, true),
      error,
    }
  }, [workspace, changes, pressed, error])
}
