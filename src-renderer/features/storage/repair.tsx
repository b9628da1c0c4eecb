import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Repair } from '../../../src-main/contract/repair.ts'
import { hasLoss, REPAIR_WORDS, wordRepair } from '../../../src-main/contract/words/repair.ts'
import { joinSentences } from '../../../src-main/contract/words/plan.ts'
import { useAction, useRoute } from '../../api/queries.ts'
import { useFormat } from '../../i18n/format.ts'
import { useLanguage } from '../../i18n/language.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { ErrorNotice, Notice } from '../../ui/notice.tsx'
import { useStrings } from './strings.ts'

/** Above every page, since none of them loads while the index is damaged. */
export function RepairBanner(): ReactNode {
  const t = useStrings()
  const words = REPAIR_WORDS[useLanguage()]
  const { state = 'sound', repaired } = useRoute('storage/health', {}).data ?? {}
  const repair = useAction('storage/repair')
  const dismiss = useAction('storage/dismiss-repair', repair.reset)
  const report = repair.data ?? repaired
  return (
    <>
      {state !== 'sound' && (
        <Notice
          banner
          tone={state === 'older-index' ? 'warning' : 'danger'}
          action={
            <Button busy={repair.isPending} onClick={() => repair.mutate({})}>
              {t.repair}
            </Button>
          }
        >
          <p className="font-medium">{words.states[state]}</p>
          <p>{t.repairHelp}</p>
        </Notice>
      )}
      <ErrorNotice banner error={repair.error ?? dismiss.error} />
      {report && (
        <RepairReport
          banner
          repair={report}
          action={<IconButton icon={X} label={t.dismiss} onClick={() => dismiss.mutate({})} />}
        />
      )}
    </>
  )
}

interface RepairReportProps {
  readonly repair: Repair
  readonly banner?: boolean
  readonly action?: ReactNode
}

export function RepairReport({ repair, banner = false, action }: RepairReportProps): ReactNode {
  const language = useLanguage()
  const format = useFormat()
  const [cause, ...rest] = wordRepair(language, repair, format.fullTime)
  return (
    <Notice banner={banner} tone={hasLoss(repair) ? 'warning' : repair.cause ? 'info' : 'success'} action={action}>
      <p className="font-medium">{cause}</p>
      <p>{joinSentences(rest)}</p>
    </Notice>
  )
}

/** What Forget cannot reach. */
export function SetAside({ folders }: { readonly folders: readonly string[] | undefined }): ReactNode {
  const words = REPAIR_WORDS[useLanguage()]
  if (!folders) return null
  return (
    <Notice tone="warning">
      <p>{words.mayHold}</p>
      {folders.map((folder) => (
        <p key={folder} className="font-mono text-xs select-text">
          {folder}
        </p>
      ))}
    </Notice>
  )
}
