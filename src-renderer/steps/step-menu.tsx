import { Eraser, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Turn } from '../../src-main/contract/history.ts'
import type { Step } from '../../src-main/contract/steps.ts'
import { useStrings as useRevertStrings } from '../revert/strings.ts'
import { openPlan } from '../rewind/flow.ts'
import { useNavigation } from '../shell/navigation.ts'
import { MenuItem } from '../ui/menu.tsx'
import { revertOfStep, rewindOfStep } from './entries.ts'
import { useStrings } from './strings.ts'

export function StepMenuItems({ turn, step }: { readonly turn: Turn; readonly step: Step }): ReactNode {
  const t = useStrings()
  const { revert } = useRevertStrings()
  const viewed = useNavigation((navigation) => navigation.session)
  const request = revertOfStep(turn, step)
  return (
    <>
      <MenuItem icon={Undo2} onClick={() => openPlan(rewindOfStep(turn, step, viewed))}>
        {t.rewind}
      </MenuItem>
      {request && (
        <MenuItem icon={Eraser} onClick={() => openPlan(request)}>
          {revert}
        </MenuItem>
      )}
    </>
  )
}
