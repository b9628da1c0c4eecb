import { FolderPlus, Plus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { call } from '../api/client.ts'
import { useAction } from '../api/queries.ts'
import { showWorkspace } from '../shell/navigation.ts'
import { AskDialog } from '../ui/ask-dialog.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { ErrorState, LoadingState } from '../ui/empty-state.tsx'
import { useStrings } from './strings.ts'

/** Uses the system's folder picker where the window has one. A browser tab cannot learn a path from its own. */
export function AddFolderButton({ compact = false }: { readonly compact?: boolean }): ReactNode {
  const t = useStrings()
  const [asking, setAsking] = useState(false)
  const picked = useAction('workspaces/add', ({ id }) => showWorkspace(id))

  async function choose(): Promise<void> {
    if (!window.turnback) return setAsking(true)
    const path = await window.turnback.pickFolder()
    if (path !== null) picked.mutate({ path })
  }

  return (
    <>
      {compact ? (
        <IconButton icon={Plus} label={t.addFolder} onClick={() => void choose()} />
      ) : (
        <Button icon={FolderPlus} onClick={() => void choose()}>
          {t.addFolder}
        </Button>
      )}
      {asking && (
        <AskDialog
          title={t.addFolder}
          field={{ label: t.folderPath, required: true }}
          confirm={t.add}
          onConfirm={async (path) => showWorkspace((await call('workspaces/add', { path })).id)}
          onClose={() => setAsking(false)}
        >
          <p className="text-muted">{t.folderHelp}</p>
        </AskDialog>
      )}
      {(picked.isPending || picked.isError) && (
        <Dialog title={t.addFolder} description={picked.variables.path} onClose={picked.reset}>
          {picked.isError ? <ErrorState error={picked.error} /> : <LoadingState />}
        </Dialog>
      )}
    </>
  )
}
