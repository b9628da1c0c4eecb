import { type ReactNode, useState } from 'react'
import {
  type ForgottenText,
  MAX_FORGOTTEN_CHARS,
  MIN_FORGOTTEN_CHARS,
  type TextForgetting,
} from '../../../src-main/contract/storage.ts'
import { call } from '../../api/client.ts'
import { useAction } from '../../api/queries.ts'
import { useFormat } from '../../i18n/format.ts'
import { Button } from '../../ui/button.tsx'
import { ConfirmDialog } from '../../ui/confirm-dialog.tsx'
import { Dialog, DialogBody, DialogFooter } from '../../ui/dialog.tsx'
import { LinesField } from '../../ui/fields.tsx'
import { ErrorNotice, Notice } from '../../ui/notice.tsx'
import { ReasonList } from '../../ui/reason-list.tsx'
import { GitCopies } from './git-copies.tsx'
import { SetAside } from './repair.tsx'
import { useStrings } from './strings.ts'

export function ForgetTextDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const t = useStrings()
  const format = useFormat()
  const [text, setText] = useState('')
  const [gitCopies, setGitCopies] = useState(false)
  const preview = useAction('forget/text/preview')
  const apply = useAction('forget/text/apply', () => setText(''))
  const { length } = text.trim()
  const isValid = length >= MIN_FORGOTTEN_CHARS && length <= MAX_FORGOTTEN_CHARS
  const found = apply.data ?? preview.data

  // It stays open while it works, since only here is it told what is left.
  return (
    <Dialog size="medium" title={t.text.title} onClose={apply.isPending ? undefined : onClose}>
      <form
        className="contents"
        onSubmit={(event) => {
          event.preventDefault()
          if (isValid && !found) preview.mutate({ text })
        }}
      >
        <DialogBody>
          {apply.isSuccess ? (
            <Notice tone="success">{t.text.done}</Notice>
          ) : (
            <>
              <p>{t.text.intro}</p>
              <LinesField
                label={t.text.field(MIN_FORGOTTEN_CHARS, format.number(MAX_FORGOTTEN_CHARS))}
                value={text}
                readOnly={apply.isPending}
                onChange={(typed) => {
                  // What is confirmed must be what was previewed.
                  preview.reset()
                  setText(typed)
                }}
              />
            </>
          )}
          {found && <Findings found={found} isDone={apply.isSuccess} />}
          {found && (
            <GitCopies copies={found.gitCopies} drops={gitCopies} stage={apply.status} onChange={setGitCopies} />
          )}
          <SetAside folders={found?.setAside} />
          <ErrorNotice error={apply.error ?? preview.error} />
        </DialogBody>
        <DialogFooter>
          <Button disabled={apply.isPending} onClick={onClose}>
            {apply.isSuccess ? t.close : t.cancel}
          </Button>
          {!found && (
            <Button type="submit" variant="primary" disabled={!isValid} busy={preview.isPending}>
              {t.preview}
            </Button>
          )}
          {found && !apply.isSuccess && (
            // It appears where Preview was, so the second click of a double click must not count.
            <Button variant="danger" busy={apply.isPending} onClick={() => apply.mutate({ text, gitCopies })}>
              {t.forgetConfirm}
            </Button>
          )}
        </DialogFooter>
      </form>
    </Dialog>
  )
}

function Findings({ found, isDone }: { readonly found: TextForgetting; readonly isDone: boolean }): ReactNode {
  const t = useStrings()
  const { versions, files, records, keptIn } = found
  return (
    <>
      {!isDone && (
        <>
          <p className="font-medium">{versions + records > 0 ? t.text.found(versions, records) : t.text.notFound}</p>
          {files.length > 0 && (
            <>
              <ReasonList
                label={t.text.files}
                items={files.map(({ path, workspace }) => ({ path, reason: workspace }))}
                className="max-h-40 shrink-0 rounded-lg border"
              />
              <p>{t.text.versionsHelp}</p>
            </>
          )}
        </>
      )}
      {keptIn.length > 0 && (
        <Notice tone="warning">
          <p className="line-clamp-4 wrap-anywhere">{t.text.keptIn(keptIn.join(', '))}</p>
        </Notice>
      )}
      <p className="text-muted">{t.text.afterwards}</p>
    </>
  )
}

export function ForgottenTexts({ texts }: { readonly texts: readonly ForgottenText[] }): ReactNode {
  const t = useStrings()
  const format = useFormat()
  const [lifting, setLifting] = useState<string>()
  if (texts.length === 0) return null
  return (
    <>
      <ul aria-label={t.text.list} className="rounded-lg border">
        {texts.map(({ id, time }) => (
          <li key={id} className="flex items-center justify-between gap-4 p-1 pl-3">
            {t.text.forgottenAt(format.fullTime(time))}
            <Button variant="link" className="text-xs" onClick={() => setLifting(id)}>
              {t.lift}
            </Button>
          </li>
        ))}
      </ul>
      {lifting !== undefined && (
        <ConfirmDialog
          title={t.text.liftTitle}
          confirm={t.liftConfirm}
          onConfirm={() => call('forget/text/lift', { id: lifting })}
          onClose={() => setLifting(undefined)}
        >
          <p>{t.text.liftHelp}</p>
        </ConfirmDialog>
      )}
    </>
  )
}
