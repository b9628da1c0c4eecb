import { Camera } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Workspace } from '../../src-main/contract/history.ts'
import { call } from '../api/client.ts'
import { showRow, showWorkspace } from '../shell/navigation.ts'
import { AskDialog } from '../ui/ask-dialog.tsx'
import { Button } from '../ui/button.tsx'
import { useStrings } from './strings.ts'

export function SnapshotButton({ workspace }: { readonly workspace: Workspace }): ReactNode {
  const t = useStrings()
  const [asking, setAsking] = useState(false)

  async function capture(label: string): Promise<void> {
    const { id } = await call('capture', { workspace: workspace.path, label })
    // A session's view holds only its turns, and would hide the new snapshot.
    showWorkspace(workspace.id)
    showRow(id)
  }

  return (
    <>
      <Button icon={Camera} disabled={workspace.missing} onClick={() => setAsking(true)}>
        {t.takeSnapshot}
      </Button>
      {asking && (
        <AskDialog
          title={t.takeSnapshot}
          field={{ label: t.snapshotName, placeholder: t.snapshotExample, maxLength: 1000 }}
          confirm={t.saveSnapshot}
          onConfirm={capture}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  )
}
