import { RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { reinstallsAfter } from '../../../src-main/contract/lock-files.ts'
import { lateSkips, leftoversOf } from '../../../src-main/contract/plan-rows.ts'
import type { Plan, RestoreResult } from '../../../src-main/contract/plan.ts'
import { capitalised } from '../../../src-main/contract/words/plan.ts'
import { usePlanWords } from '../../i18n/reasons.ts'
import { Button } from '../../ui/button.tsx'
import { Copyable } from '../../ui/copyable.tsx'
import { Dialog, DialogFooter } from '../../ui/dialog.tsx'
import { ReasonList } from '../../ui/reason-list.tsx'
import { closeFlow, retryFailed } from './flow.ts'
import { failedReasons, Reasons, skippedReasons } from './leftovers.tsx'
import { usePrompts } from './prompts.ts'
import { useStrings } from './strings.ts'

/** Shown only where a write has something to tell that its preview did not. */
export function ResultDialog({ plan, result }: { readonly plan: Plan; readonly result: RestoreResult }): ReactNode {
  const t = useStrings()
  const words = usePlanWords()
  const isPromptHeld = usePrompts(({ unsent }) => unsent !== null)
  const failed = failedReasons(words, result.failed)
  const left = skippedReasons(words, leftoversOf(lateSkips(plan, result)).left)
  const hasFailed = failed.length > 0
  const written = words.written(result.tally, 0)
  const description =
    result.restored.length + result.deleted.length === 0
      ? t.noneChanged
      : hasFailed
        ? t.incompleteHelp(written)
        : capitalised(written.join(' · '))
  const title = result.notCarried ? t.rewoundWithout : left.length > 0 ? t.finishedWithout : t.finished
  return (
    <Dialog
      size="medium"
      title={hasFailed ? t.incomplete(failed.length) : title}
      description={description}
      onClose={closeFlow}
    >
      <div className="min-h-0 overflow-y-auto *:first:border-t-0">
        {hasFailed && <ReasonList label={t.failed} items={failed} className="m-2 max-h-75 low:max-h-52" />}
        <Reasons label={words.rows.left} colour="text-muted" items={left} className="max-h-75 low:max-h-52" />
        <div className="flex flex-col gap-3 px-5 py-4 empty:hidden">
          {reinstallsAfter(result.restored).map((reinstall) => (
            <section key={reinstall.lockFile}>
              <p className="mb-2 wrap-anywhere">{words.rows.reinstall(reinstall)}</p>
              <Copyable text={reinstall.command} />
            </section>
          ))}
        </div>
        {result.notCarried && (
          <section className="px-5 py-4">
            <p className="text-muted">{t.notCarried}</p>
            <ul className="mt-2 list-disc pl-5 wrap-anywhere">
              {result.notCarried.map((name) => (
                <li key={name}>{name}</li>
              ))}
            </ul>
          </section>
        )}
      </div>
      <DialogFooter>
        {isPromptHeld && <p className="flex-1 text-muted">{t.promptHeld}</p>}
        <Button onClick={closeFlow}>{t.done}</Button>
        {hasFailed && (
          <Button variant="primary" icon={RotateCw} onClick={() => retryFailed(plan, result)}>
            {t.retry}
          </Button>
        )}
      </DialogFooter>
    </Dialog>
  )
}
