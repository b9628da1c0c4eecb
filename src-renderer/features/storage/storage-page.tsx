import type { ReactNode } from 'react'
import { useRoute } from '../../api/queries.ts'
import { goBack } from '../../state/navigation.ts'
import { ErrorState, LoadingState } from '../../ui/empty-state.tsx'
import { Page } from '../../ui/page.tsx'
import { useStrings } from './strings.ts'
import { Upkeep } from './upkeep.tsx'
import { Usage } from './usage.tsx'
import { WorkspaceSection } from './workspace-section.tsx'

export function StoragePage(): ReactNode {
  const t = useStrings()
  const { data, error, refetch } = useRoute('storage/status', {})
  return (
    <Page title={t.storage} onBack={goBack}>
      {error && <ErrorState error={error} onRetry={() => void refetch()} />}
      {data ? (
        <>
          <Usage status={data} />
          <Upkeep status={data} />
          {data.workspaces.map((usage) => (
            <WorkspaceSection key={usage.workspace.id} usage={usage} />
          ))}
        </>
      ) : (
        !error && <LoadingState />
      )}
    </Page>
  )
}
