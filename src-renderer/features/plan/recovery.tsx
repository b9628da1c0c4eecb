import type { ReactNode } from 'react'
import { shownKindOf } from '../../../src-main/contract/restores.ts'
import { useFormat } from '../../i18n/format.ts'
import { useInterrupted } from '../../state/timeline.ts'
import { Button } from '../../ui/button.tsx'
import { Notice } from '../../ui/notice.tsx'
import { openPlan } from './flow.ts'
import { useStrings } from './strings.ts'

/** They cannot be dismissed, since the files may be half restored. */
export function RecoveryOffers(): ReactNode {
  const t = useStrings()
  const format = useFormat()
  return useInterrupted().map((entry) => {
    const { id: restore, workspace, workspacePath, time, paths } = entry
    const kind = shownKindOf(entry)
    return (
      <Notice
        key={restore}
        banner
        tone="warning"
        action={
          <div className="flex gap-2">
            {(['rollback', 'finish'] as const).map((action) => (
              <Button
                key={action}
                onClick={() => openPlan({ kind: 'recover', workspace, restore, action, interrupted: kind })}
              >
                {t.recovery[action].offer}
              </Button>
            ))}
          </div>
        }
      >
        <p className="font-medium">{t.interrupted(kind, workspacePath)}</p>
        <p>{t.interruptedHelp(format.time(time), paths)}</p>
      </Notice>
    )
  })
}
