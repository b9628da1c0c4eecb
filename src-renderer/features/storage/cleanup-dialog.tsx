import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { CleanupPreview, OrphanPreview } from '../../../src-main/contract/storage.ts'
import {
  CLEANUP_WORDS,
  describeDrops,
  factsOfDropped,
  notesOnCleaned,
  notesOnCleanup,
} from '../../../src-main/contract/words/cleanup.ts'
import { joinSentences } from '../../../src-main/contract/words/plan.ts'
import { call } from '../../api/client.ts'
import { outdateStorage } from '../../api/outdate.ts'
import { useRoute, useWork } from '../../api/queries.ts'
import { useFormat } from '../../i18n/format.ts'
import { useLanguage } from '../../i18n/language.ts'
import { Button } from '../../ui/button.tsx'
import { Dialog, DialogBody, DialogFooter } from '../../ui/dialog.tsx'
import { ErrorState, LoadingState } from '../../ui/empty-state.tsx'
import { ErrorNotice, Notice } from '../../ui/notice.tsx'
import { NamedList } from './named-list.tsx'
import { useStrings } from './strings.ts'

export type CleanupKind = 'preview' | 'orphans' | 'clock'

interface CleanupDialogProps {
  readonly kind: CleanupKind
  readonly onClose: () => void
}

const isOfOrphans = (preview: CleanupPreview): preview is OrphanPreview => 'sessions' in preview

export function CleanupDialog({ kind, onClose }: CleanupDialogProps): ReactNode {
  const t = useStrings()
  const format = useFormat()
  const language = useLanguage()
  const { data, error, isFetching, refetch } = useQuery<CleanupPreview>({
    queryKey: [`cleanup/${kind}`],
    queryFn: ({ signal }) => call(`cleanup/${kind}`, {}, { signal }),
    gcTime: 0,
  })
  const apply = useWork({
    mutationFn: (preview: string) => call('cleanup/apply', { preview }),
    onSuccess: outdateStorage,
    // A confirmation works once, whatever came of it.
    onError: () => void refetch(),
  })
  const result = apply.data
  const preview = result || isFetching || error ? undefined : data
  const canApply = preview && !(isOfOrphans(preview) && preview.sessions.length === 0)

  return (
    <Dialog size="medium" title={t.cleanups[kind].title} description={t.untouched} onClose={onClose}>
      <DialogBody>
        <ErrorNotice error={apply.error} />
        {result ? (
          <Notice tone="success">
            {joinSentences([
              t.cleaned(result.removedSnapshots, format.bytes(result.freedBytes), format.bytes(result.bytesOnDisk)),
              ...notesOnCleaned(language, result),
            ])}
          </Notice>
        ) : preview ? (
          <>
            {preview.clockJump && kind !== 'orphans' && (
              <Notice tone="warning">
                {joinSentences([
                  CLEANUP_WORDS[language].clockJumped(
                    format.fullTime(preview.clockJump.from),
                    format.fullTime(preview.clockJump.to),
                  ),
                  kind === 'clock' ? t.checkClock(format.fullTime(preview.madeAt)) : CLEANUP_WORDS[language].heldBack,
                ])}
              </Notice>
            )}
            {isOfOrphans(preview) && <GoneSessions {...preview} />}
            <DataRemovals {...preview} />
            {canApply && <Removals {...preview} />}
          </>
        ) : isFetching ? (
          <LoadingState label={t.previewing} />
        ) : (
          <ErrorState error={error} onRetry={() => void refetch()} />
        )}
      </DialogBody>
      <DialogFooter>
        <Button onClick={onClose}>{canApply && !apply.isPending ? t.cancel : t.close}</Button>
        {canApply && (
          <Button
            variant={kind === 'orphans' || preview.snapshots.length + preview.data.length > 0 ? 'danger' : 'primary'}
            busy={apply.isPending}
            onClick={() => apply.mutate(preview.id)}
          >
            {t.cleanups[kind].confirm}
          </Button>
        )}
      </DialogFooter>
    </Dialog>
  )
}

function useWorkspaceNames(): Map<string, string> {
  return new Map(useRoute('workspaces/list', {}).data?.workspaces.map(({ id, name }) => [id, name]))
}

function GoneSessions({ sessions, unreachable }: OrphanPreview): ReactNode {
  const t = useStrings()
  const names = useWorkspaceNames()
  return (
    <>
      {unreachable.map((home) => (
        <Notice key={home} tone="warning">
          {t.unreachable(home)}
        </Notice>
      ))}
      <p>{sessions.length === 0 ? t.noneGone : t.goneCount(sessions.length)}</p>
      <NamedList
        label={t.goneSessions}
        items={sessions.map(({ id, title, workspace }) => ({
          id,
          name: title || t.untitled,
          detail: names.get(workspace) ?? '',
        }))}
      />
    </>
  )
}

function DataRemovals({ data, givingWay }: CleanupPreview): ReactNode {
  const language = useLanguage()
  const t = useStrings()
  const format = useFormat()
  const names = useWorkspaceNames()
  return (
    <>
      {givingWay.length > 0 && <p>{CLEANUP_WORDS[language].givesWay}</p>}
      <NamedList
        label={t.givingWay}
        items={givingWay.map(({ workspace, path, bytes }) => ({
          id: `${workspace}/${path}`,
          name: path,
          detail: [names.get(workspace), format.bytes(bytes)].filter(Boolean).join(' · '),
        }))}
      />
      {data.length > 0 && <p className="font-medium">{describeDrops(language, data)}</p>}
      <NamedList
        label={t.toDrop}
        items={data.map((each) => ({
          id: `${each.workspace}/${each.kind}/${each.path}`,
          name: each.path,
          detail: [names.get(each.workspace), ...factsOfDropped(language, each, format.time(each.newest))]
            .filter(Boolean)
            .join(' · '),
        }))}
      />
    </>
  )
}

function Removals(preview: CleanupPreview): ReactNode {
  const { snapshots, bytes } = preview
  const language = useLanguage()
  const t = useStrings()
  const format = useFormat()
  const names = useWorkspaceNames()
  return (
    <>
      <div>
        <p className="font-medium">{snapshots.length === 0 ? t.removesNone : t.removes(snapshots.length)}</p>
        <p>{joinSentences([bytes > 0 ? t.frees(format.bytes(bytes)) : '', ...notesOnCleanup(language, preview)])}</p>
      </div>
      <NamedList
        label={t.toRemove}
        items={snapshots.map(({ id, workspace, kind, label, time, reason }) => ({
          id,
          name: label || t.kinds[kind],
          detail: [names.get(workspace), format.time(time), t.reasons[reason]].filter(Boolean).join(' · '),
        }))}
      />
      {snapshots.length > 0 && <p className="text-xs text-muted">{t.closingToo}</p>}
    </>
  )
}
