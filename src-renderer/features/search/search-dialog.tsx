import { TextSearch } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type EncodingChoice, ENCODING_CHOICES } from '../../../src-main/contract/diff.ts'
import { MAX_SEARCH_CHARS, searchedLines } from '../../../src-main/contract/lookups.ts'
import { useFormat } from '../../i18n/format.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Checkbox, LinesField, Select, TextField } from '../../ui/fields.tsx'
import { Notice } from '../../ui/notice.tsx'
import { ENCODING_NAMES } from '../diff/preferences.ts'
import { useFlow } from '../plan/flow.ts'
import { SearchResults } from './search-results.tsx'
import { runSearch, stopSearch, useSearch } from './search.ts'
import { useStrings } from './strings.ts'

export function SearchButton({ workspace }: { readonly workspace: string }): ReactNode {
  const t = useStrings()
  const [open, setOpen] = useState(false)
  // A plan takes the dialog's place, and gives it back.
  const isPlanning = useFlow(({ flow }) => flow !== null)
  function close(): void {
    stopSearch()
    setOpen(false)
  }
  return (
    <>
      <IconButton icon={TextSearch} label={t.search} onClick={() => setOpen(true)} />
      {open && !isPlanning && <SearchDialog workspace={workspace} onClose={close} />}
    </>
  )
}

function SearchDialog({ workspace, onClose }: { readonly workspace: string; readonly onClose: () => void }): ReactNode {
  const t = useStrings()
  const format = useFormat()
  const search = useSearch((state) => (state.search?.query.workspace === workspace ? state.search : null))
  const [text, setText] = useState(search?.query.text ?? '')
  const [folder, setFolder] = useState(search?.query.within ?? '')
  const [ignoreCase, setIgnoreCase] = useState(search?.query.ignoreCase ?? true)
  const [ignored, setIgnored] = useState(search?.query.ignored ?? false)
  const [choice, setChoice] = useState<EncodingChoice>(search?.query.encoding ?? 'auto')
  const encoding = choice === 'auto' ? undefined : choice
  // A path that is copied from a file manager comes in quotes.
  const within = folder.trim().replace(/^"(.*)"$/, '$1') || undefined
  const isTooLong = text.length > MAX_SEARCH_CHARS
  const canSearch = !isTooLong && searchedLines(text)[0] !== ''
  return (
    <Dialog title={t.search} size="large" onClose={onClose}>
      <form
        role="search"
        className="flex shrink-0 flex-wrap items-end gap-x-3 gap-y-1.5 border-b px-4 py-2"
        onSubmit={(event) => {
          event.preventDefault()
          if (canSearch) void runSearch({ workspace, text, ignoreCase, ignored, within, encoding })
        }}
      >
        <div className="grow-3 basis-48">
          <LinesField label={t.searchText} value={text} onChange={setText} />
        </div>
        <div className="grow basis-32">
          <TextField label={t.within} value={folder} placeholder={t.everywhere} onChange={setFolder} />
        </div>
        <div className="flex h-8 items-center gap-3">
          <Checkbox checked={!ignoreCase} onChange={(checked) => setIgnoreCase(!checked)}>
            {t.matchCase}
          </Checkbox>
          <Checkbox checked={ignored} onChange={setIgnored}>
            {t.withIgnored}
          </Checkbox>
          {(encoding || search?.query.encoding || search?.unsure[0]) && (
            <Select
              label={t.encoding}
              value={choice}
              options={ENCODING_CHOICES.map((value) => ({
                value,
                label: value === 'auto' ? t.anyEncoding : ENCODING_NAMES[value],
              }))}
              onChange={setChoice}
            />
          )}
          <Button type="submit" variant="primary" disabled={!canSearch}>
            {t.find}
          </Button>
          <Button disabled={search?.state !== 'running'} onClick={stopSearch}>
            {t.stop}
          </Button>
        </div>
      </form>
      {isTooLong && (
        <Notice banner tone="warning">
          {t.tooLong(format.number(MAX_SEARCH_CHARS))}
        </Notice>
      )}
      {search ? (
        <SearchResults search={search} />
      ) : (
        <EmptyState icon={TextSearch} title={t.searchInvitation}>
          {t.searchHelp}
        </EmptyState>
      )}
    </Dialog>
  )
}
