import { Meter } from '@base-ui/react/meter'
import { Settings, ShieldMinus, ShieldPlus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Workspace } from '../../../src-main/contract/history.ts'
import { isOutside } from '../../../src-main/contract/paths.ts'
import type { WorkspaceProtection } from '../../../src-main/contract/protection.ts'
import {
  describeAmount,
  describeBudget,
  describeCopy,
  whyLeftOut,
} from '../../../src-main/contract/words/protection.ts'
import { useRoute } from '../../api/queries.ts'
import { useLanguage } from '../../i18n/language.ts'
import { goBack, showPage } from '../../state/navigation.ts'
import { Button } from '../../ui/button.tsx'
import { ErrorState, LoadingState } from '../../ui/empty-state.tsx'
import { Notice } from '../../ui/notice.tsx'
import { Page, Section } from '../../ui/page.tsx'
import { AlwaysOnSection } from './always-on-section.tsx'
import { type Change, ChangeDialog } from './change-dialog.tsx'
import { type PathRow, PathRows } from './path-rows.tsx'
import { useStrings } from './strings.ts'

const PROTECT = { rule: 'protect' } as const
const EXCLUDE = { rule: 'exclude' } as const

export function ProtectionPage({ workspace }: { readonly workspace: Workspace }): ReactNode {
  const t = useStrings()
  const [change, setChange] = useState<Change>()
  const { data, error, refetch } = useRoute('protection/read', { workspace: workspace.id })
  return (
    <Page title={t.title} onBack={goBack}>
      <div className="text-muted">
        <p className="font-mono text-xs/5 wrap-anywhere">{workspace.path}</p>
        <p>{t.asOf}</p>
      </div>
      <div className="flex flex-wrap gap-2">
        <Button icon={ShieldPlus} onClick={() => setChange(PROTECT)}>
          {t.protectOther}
        </Button>
        <Button icon={ShieldMinus} onClick={() => setChange(EXCLUDE)}>
          {t.excludeOther}
        </Button>
        <Button icon={Settings} variant="quiet" className="ml-auto" onClick={() => showPage('settings')}>
          {t.settings}
        </Button>
      </div>
      <AlwaysOnSection workspace={workspace.id} />
      {error && <ErrorState error={error} onRetry={() => void refetch()} />}
      {data ? <Classes protection={data} onChange={setChange} /> : !error && <LoadingState />}
      {change && <ChangeDialog workspace={workspace.id} change={change} onClose={() => setChange(undefined)} />}
    </Page>
  )
}

interface ClassesProps {
  readonly protection: WorkspaceProtection
  readonly onChange: (change: Change) => void
}

function Classes({ protection, onChange }: ClassesProps): ReactNode {
  const t = useStrings()
  const language = useLanguage()
  const { sources, data, repositories, maxGitBytes, rebuildable, excluded, leftOut, protectedAnyway } = protection
  const isDataOn = data.budget.bytes > 0 && data.budget.paths > 0

  const section = (
    title: string,
    help: string,
    rows: readonly PathRow[],
    figure?: string,
    more?: ReactNode,
  ): ReactNode => (
    <Section title={title} control={figure && <p className="shrink-0 font-medium tabular-nums">{figure}</p>}>
      <p className="-mt-2 text-muted">{help}</p>
      {more}
      <PathRows label={title} rows={rows} onChange={onChange} />
    </Section>
  )

  const leftOutRows = leftOut.map((each): PathRow => ({
    ...each,
    detail: whyLeftOut(language, each),
    changes: isOutside(each.path) ? [] : each.canProtect ? [PROTECT, EXCLUDE] : [EXCLUDE],
  }))
  const protectedRows = protectedAnyway.map((path): PathRow => ({ path, changes: [{ ...PROTECT, lift: true }] }))
  const dataRows = data.stored.map((each): PathRow => ({
    ...each,
    detail: t.join([describeAmount(t, each), ...(each.isProtectedAnyway ? [t.outsideBudget] : [])]),
    changes: [EXCLUDE],
  }))
  const repositoryRows = repositories.map((each): PathRow => ({
    path: each.path,
    detail: describeCopy(t, each, maxGitBytes),
    isGap: each.notHeld.includes('objects'),
  }))
  const rebuildableRows = rebuildable.map((path): PathRow => ({ path, isFolder: true, changes: [PROTECT] }))
  const excludedRows = excluded.map(({ path, by }): PathRow => ({
    path,
    detail: t.excludedBy[by],
    changes: by === 'path' ? [{ ...EXCLUDE, lift: true }] : [],
  }))

  return (
    <>
      {leftOut.length > 0 && section(t.leftOut, t.leftOutHelp, leftOutRows)}
      {protectedAnyway.length > 0 && section(t.protectedAnyway, t.protectedHelp, protectedRows)}
      {section(t.sources, t.sourcesHelp, [], describeAmount(t, sources))}
      {section(
        t.data,
        isDataOn ? t.dataHelp : t.dataOff,
        dataRows,
        describeAmount(t, data),
        isDataOn && <Budget data={data} />,
      )}
      {section(
        t.repositories,
        repositories.length > 0 ? t.repositoriesHelp : t.noRepositories,
        repositoryRows,
        undefined,
        repositoryRows.some(({ isGap }) => isGap) && <Notice tone="warning">{t.repositoryRoom}</Notice>,
      )}
      {section(t.rebuildable, rebuildable.length > 0 ? t.rebuildableHelp : t.noRebuildable, rebuildableRows)}
      {section(t.excluded, excluded.length > 0 ? t.excludedHelp : t.noExcluded, excludedRows)}
    </>
  )
}

/** The bar shows whichever of its two limits is nearer. */
function Budget({ data }: { readonly data: WorkspaceProtection['data'] }): ReactNode {
  const t = useStrings()
  const { used, budget } = data
  const text = describeBudget(t, data)
  return (
    <Meter.Root
      aria-label={t.budget}
      aria-valuetext={text}
      value={Math.min(Math.max(used.bytes / budget.bytes, used.paths / budget.paths), 1)}
      max={1}
    >
      <Meter.Track className="h-2 overflow-hidden rounded-full bg-line">
        <Meter.Indicator className="min-w-1 bg-accent-solid" />
      </Meter.Track>
      <p className="mt-1.5 flex justify-between gap-4 text-xs text-muted tabular-nums">
        <span>{t.budget}</span>
        <span>{text}</span>
      </p>
    </Meter.Root>
  )
}
