import { KeyRound, Wrench } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { useConnection } from '../api/connection.ts'
import { useRoute } from '../api/queries.ts'
import { BlameDialog } from '../features/blame/blame-dialog.tsx'
import { ExportDialog } from '../features/export/export-dialog.tsx'
import { PlanDialog } from '../features/plan/plan-dialog.tsx'
import { RecoveryOffers } from '../features/plan/recovery.tsx'
import { ProtectionPage } from '../features/protection/protection-page.tsx'
import { ReviewPage } from '../features/review/review-page.tsx'
import { SettingsPage } from '../features/settings/settings-page.tsx'
import { ForgetDialog } from '../features/storage/forget-dialog.tsx'
import { RepairBanner } from '../features/storage/repair.tsx'
import { StoragePage } from '../features/storage/storage-page.tsx'
import { LOCALES, useLanguage } from '../i18n/language.ts'
import { useNavigation } from '../state/navigation.ts'
import { Copyable } from '../ui/copyable.tsx'
import { EmptyState, ErrorState, LoadingState } from '../ui/empty-state.tsx'
import { FaultBoundary } from '../ui/fault-boundary.tsx'
import { Notice } from '../ui/notice.tsx'
import { Panes } from './panes.tsx'
import { ShortcutSheet } from './shortcut-sheet.tsx'
import { useStrings } from './strings.ts'
import { Welcome } from './welcome.tsx'

export function App(): ReactNode {
  const t = useStrings()
  const language = useLanguage()
  const state = useConnection((connection) => connection.state)
  useEffect(() => {
    document.documentElement.lang = LOCALES[language]
  }, [language])

  return (
    <main className="flex h-full flex-col">
      {state === 'disconnected' && (
        <Notice banner tone="warning">
          {t.disconnected}
        </Notice>
      )}
      {state === 'connected' && <RepairBanner />}
      {state === 'connected' && <RecoveryOffers />}
      <div className="min-h-0 flex-1">
        {state === 'connecting' ? (
          <LoadingState label={t.connecting} />
        ) : state === 'signed-out' ? (
          <EmptyState icon={KeyRound} title={t.signedOut} action={<Copyable text="turnback open" />}>
            {t.signedOutHelp}
          </EmptyState>
        ) : (
          <FaultBoundary>
            <Page />
            <PlanDialog />
            <ForgetDialog />
            <BlameDialog />
            <ExportDialog />
          </FaultBoundary>
        )}
      </div>
    </main>
  )
}

function Page(): ReactNode {
  const t = useStrings()
  const health = useRoute('storage/health', {}).data?.state
  const page = useNavigation((navigation) => navigation.page)
  const wanted = useNavigation((navigation) => navigation.workspace)
  const { data, error, refetch } = useRoute('workspaces/list', {})
  if (page === 'settings') return <SettingsPage />
  if (page === 'storage') return <StoragePage />
  // The banner above gives the cause and has the button.
  if (!data && health === 'damaged')
    return (
      <EmptyState icon={Wrench} title={t.needsRepair}>
        {t.needsRepairHelp}
      </EmptyState>
    )
  if (!data) return error ? <ErrorState error={error} onRetry={() => void refetch()} /> : <LoadingState />
  // A link to a workspace that is gone leads to the history, which says so.
  const workspace = data.workspaces.find(({ id, path }) => id === wanted || path === wanted)
  if (page === 'protection' && workspace) return <ProtectionPage key={workspace.id} workspace={workspace} />
  if (page === 'review' && workspace) return <ReviewPage workspace={workspace} keys={<ShortcutSheet />} />
  return data.workspaces.length === 0 ? <Welcome /> : <Panes workspaces={data.workspaces} />
}
