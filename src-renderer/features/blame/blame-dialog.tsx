import { useQuery } from '@tanstack/react-query'
import { LocateFixed, UserPen } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { create } from 'zustand'
import { NOW } from '../../../src-main/contract/history.ts'
import type { Blame } from '../../../src-main/contract/lookups.ts'
import { upToNow } from '../../api/queries.ts'
import { useFormat } from '../../i18n/format.ts'
import { useBrowsing } from '../../state/browsing.ts'
import { selectRow } from '../../state/navigation.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { ErrorState, LoadingState } from '../../ui/empty-state.tsx'
import { Select } from '../../ui/fields.tsx'
import { Notice } from '../../ui/notice.tsx'
import { ListAndDetail, ROW_HEIGHT } from '../../ui/panes.tsx'
import { VirtualList } from '../../ui/virtual-list.tsx'
import { FileView } from '../diff/diff-view.tsx'
import { AnnotationsContext, type LineNote } from '../diff/editor/annotations.ts'
import { describeOrigin } from './describe-origin.ts'
import { useStrings } from './strings.ts'

const ROWS_AT_FIRST = 5

interface BlamedFile {
  readonly workspace: string
  readonly path: string
  /** May be `NOW`. */
  readonly snapshot: string
}

const useBlamed = create<{ file: BlamedFile | null }>(() => ({ file: null }))

const close = (): void => useBlamed.setState({ file: null })

function showRow(row: string | null): void {
  if (row === null) return
  close()
  useBrowsing.setState({ allFiles: false })
  selectRow(row)
}

export const openBlame = (file: BlamedFile): void => useBlamed.setState({ file })

export function BlameButton(file: BlamedFile): ReactNode {
  const t = useStrings()
  return <IconButton icon={UserPen} label={t.blame} onClick={() => openBlame(file)} />
}

export function BlameDialog(): ReactNode {
  const file = useBlamed((state) => state.file)
  return file && <OpenBlame {...file} />
}

function OpenBlame({ workspace, path, snapshot: chosen }: BlamedFile): ReactNode {
  const t = useStrings()
  const [snapshot, setSnapshot] = useState(chosen)
  const { data, error, refetch } = useQuery(upToNow('blame', { workspace, path, snapshot }))
  const moments = [...new Set([chosen, NOW])].map((value) => ({ value, label: value === NOW ? t.asNow : t.asThen }))
  return (
    <Dialog
      title={t.blameOf(path)}
      size="large"
      control={<Select label={t.version} value={snapshot} options={moments} onChange={setSnapshot} />}
      onClose={close}
    >
      {error ? (
        <ErrorState error={error} onRetry={() => void refetch()} />
      ) : data ? (
        <BlamedLines key={snapshot} workspace={workspace} path={path} blame={data} />
      ) : (
        <LoadingState />
      )}
    </Dialog>
  )
}

function BlamedLines({ workspace, path, blame }: Omit<BlamedFile, 'snapshot'> & { readonly blame: Blame }): ReactNode {
  const t = useStrings()
  const format = useFormat()
  const [selected, setSelected] = useState<number>()
  const { items, notes } = useMemo(() => {
    const described = blame.origins.map((origin, index) => {
      const description = describeOrigin(origin, path, t, format)
      const { text, tone, caption } = description
      const onPress = origin.row === null ? undefined : (): void => showRow(origin.row)
      const note: LineNote = { text, tone, title: `${text}\n${caption}`, onPress }
      return { ...description, index, row: origin.row, note, lines: [] as number[] }
    })
    blame.lines.forEach(({ origin }, at) => described[origin]!.lines.push(at + 1))
    return { items: described, notes: blame.lines.map(({ origin }) => described[origin]!.note) }
  }, [blame, path, t, format])
  const item = items[selected ?? 0]
  const line = item?.lines[0]
  const annotations = useMemo(() => ({ notes, focus: line === undefined ? undefined : { line } }), [notes, line])

  return (
    <>
      {blame.coarse && (
        <Notice banner tone="warning">
          {t.coarse}
        </Notice>
      )}
      <ListAndDetail
        rows={Math.min(items.length, ROWS_AT_FIRST)}
        selected={path}
        bar={
          <>
            <span className="flex-1 truncate text-muted">{t.originCount(blame.lines.length, items.length)}</span>
            <Button variant="quiet" icon={LocateFixed} disabled={!item?.row} onClick={() => showRow(item?.row ?? null)}>
              {t.showRow}
            </Button>
          </>
        }
        list={
          item && (
            <VirtualList
              label={t.origins}
              items={items}
              rowHeight={ROW_HEIGHT}
              keyOf={({ index }) => String(index)}
              selected={String(item.index)}
              onSelect={({ index }) => setSelected(index)}
              keys={{ Enter: ({ row }) => showRow(row) }}
              className="flex-1"
              rowClassName="gap-2 px-4"
            >
              {({ icon: Icon, text, caption, lines }) => (
                <>
                  <Icon size={14} className="shrink-0 text-muted" />
                  <span title={text} className="truncate">
                    {text}
                  </span>
                  <span className="ml-auto shrink-0 text-xs text-muted">
                    {t.lines(lines.length)} · {caption}
                  </span>
                </>
              )}
            </VirtualList>
          )
        }
      >
        <AnnotationsContext value={annotations}>
          <FileView workspace={workspace} path={path} state={blame.file} />
        </AnnotationsContext>
      </ListAndDetail>
    </>
  )
}
