import { HardDrive, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { CLEANUP_WORDS } from '../../../src-main/contract/words/cleanup.ts'
import { joinSentences } from '../../../src-main/contract/words/plan.ts'
import { createKept } from '../../api/preferences.ts'
import { useRoute } from '../../api/queries.ts'
import { useFormat } from '../../i18n/format.ts'
import { useLanguage } from '../../i18n/language.ts'
import { showPage } from '../../state/navigation.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { Notice } from '../../ui/notice.tsx'
import { CleanupDialog } from './cleanup-dialog.tsx'
import { useStrings } from './strings.ts'

/**
 * A full store stays near its quota for good, so a warning can be dismissed. Each holds the limit, or the count of
 * damage, that it was dismissed at: it returns when that changes, or when the trouble ends and comes back.
 */
type Dismissed = Partial<Record<'near' | 'over' | 'damaged' | 'damagedSnapshots', number>>
const useDismissed = createKept<Dismissed>(() => ({}), { name: 'turnback.storage-warnings' })

export function StorageWarnings(): ReactNode {
  const t = useStrings()
  const format = useFormat()
  const words = CLEANUP_WORDS[useLanguage()]
  const [isReviewing, setReviewing] = useState(false)
  const dismissed = useDismissed()
  const quota = useRoute('storage/quota', {}).data
  useEffect(() => {
    if (quota?.state === 'fine') useDismissed.setState({ near: 0, over: 0 })
    if (quota?.damaged === 0) useDismissed.setState({ damaged: 0 })
    if (quota?.damagedSnapshots === 0) useDismissed.setState({ damagedSnapshots: 0 })
  }, [quota])
  if (!quota) return null
  const { state, limit, damaged, damagedSnapshots, clockJump } = quota
  const actions = (dismissal: Dismissed): ReactNode => (
    <div className="-my-1 flex gap-1">
      <Button onClick={() => showPage('storage')}>{t.openStorage}</Button>
      <IconButton icon={X} label={t.dismiss} onClick={() => useDismissed.setState(dismissal)} />
    </div>
  )
  return (
    <>
      {damaged > 0 && dismissed.damaged !== damaged && (
        <Notice banner tone="danger" action={actions({ damaged })}>
          {t.damage}
        </Notice>
      )}
      {clockJump && (
        <Notice
          banner
          tone="warning"
          action={
            <div className="-my-1">
              <Button onClick={() => setReviewing(true)}>{t.cleanups.clock.open}</Button>
            </div>
          }
        >
          {joinSentences([
            words.clockJumped(format.fullTime(clockJump.from), format.fullTime(clockJump.to)),
            words.heldBack,
          ])}
        </Notice>
      )}
      {isReviewing && <CleanupDialog kind="clock" onClose={() => setReviewing(false)} />}
      {damagedSnapshots > 0 && dismissed.damagedSnapshots !== damagedSnapshots && (
        <Notice banner tone="danger" action={actions({ damagedSnapshots })}>
          {t.damagedSnapshots(damagedSnapshots)}
        </Notice>
      )}
      {state !== 'fine' && dismissed[state] !== limit && (
        <Notice banner tone="warning" action={actions({ near: limit, [state]: limit })}>
          {t.quota[state](format.bytes(quota.bytesOnDisk), format.bytes(limit))}
        </Notice>
      )}
    </>
  )
}

/** It keeps its mark after a warning is dismissed. */
export function StorageButton(): ReactNode {
  const t = useStrings()
  const { state = 'fine', damaged = 0, damagedSnapshots = 0 } = useRoute('storage/quota', {}).data ?? {}
  const mark = damaged + damagedSnapshots > 0 ? 'bg-danger' : state !== 'fine' && 'bg-warning'
  return (
    <span className="relative flex">
      <IconButton icon={HardDrive} label={mark ? t.needsAttention : t.storage} onClick={() => showPage('storage')} />
      {mark && <span className={`pointer-events-none absolute top-0.5 right-0.5 size-2 rounded-full ${mark}`} />}
    </span>
  )
}
