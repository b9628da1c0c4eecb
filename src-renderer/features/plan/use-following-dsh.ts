import { useEffect, useRef } from 'react'
import { useRoute } from '../../api/queries.ts'
import { type Flow, isUnanswered, preview, refresh } from './flow.ts'

/** What a plan can do for the conversation depends on which DSH is there, so it is made again when one comes or goes. */
export function useFollowingDsh(flow: Flow | null): void {
  const attached = useRoute('app/status', {})
    .data?.attached.map(({ id }) => id)
    .join()
  const plannedWith = useRef(attached)
  useEffect(() => {
    // A plan that is on its way may be from before the change, so the change waits for it.
    if (flow?.stage.name === 'planning') return
    const hasChanged = plannedWith.current !== undefined && plannedWith.current !== attached
    plannedWith.current = attached
    if (!flow || !hasChanged) return
    const { stage, request } = flow
    if (stage.name === 'refused') void preview(request)
    else if (stage.name === 'preview' && !isUnanswered(stage)) void refresh(flow, stage)
  }, [attached, flow])
}
