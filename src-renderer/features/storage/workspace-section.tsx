import { Eraser, Shield } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { WorkspaceUsage } from '../../../src-main/contract/storage.ts'
import { call } from '../../api/client.ts'
import { useFormat } from '../../i18n/format.ts'
import { showProtection } from '../../state/navigation.ts'
import { Button } from '../../ui/button.tsx'
import { ConfirmDialog } from '../../ui/confirm-dialog.tsx'
import { Section } from '../../ui/page.tsx'
import { PathLabel } from '../../ui/path-label.tsx'
import { openForget } from './forget-dialog.tsx'
import { NamedList } from './named-list.tsx'
import { useStrings } from './strings.ts'

export function WorkspaceSection({ usage }: { readonly usage: WorkspaceUsage }): ReactNode {
  const t = useStrings()
  const [lifting, setLifting] = useState<string>()
  const { workspace, sessions, forgotten } = usage
  return (
    <Section title={workspace.name}>
      <div className="-mt-3 flex justify-between gap-6">
        <p className="font-mono text-xs/5 wrap-anywhere text-muted">{workspace.path}</p>
        <p className="shrink-0 font-medium tabular-nums">{t.snapshots(usage.snapshots)}</p>
      </div>
      <Group title={t.sessions} count={sessions.length}>
        <NamedList
          label={t.sessions}
          items={sessions.map(({ id, title, snapshots }) => ({
            id,
            name: title || t.untitled,
            detail: t.snapshots(snapshots),
          }))}
        />
      </Group>
      <Group title={t.forgotten} count={forgotten.length}>
        <ul aria-label={t.forgotten} className="rounded-lg border">
          {forgotten.map((path) => (
            <li key={path} className="flex items-center justify-between gap-4 p-1 pl-3">
              <PathLabel path={path} />
              <Button variant="link" className="text-xs" onClick={() => setLifting(path)}>
                {t.lift}
              </Button>
            </li>
          ))}
        </ul>
      </Group>
      <div className="flex gap-2">
        <Button icon={Shield} onClick={() => showProtection(workspace.id)}>
          {t.protection}
        </Button>
        <Button icon={Eraser} onClick={() => openForget({ workspace: workspace.id })}>
          {t.forgetPath}
        </Button>
      </div>
      {lifting !== undefined && (
        <ConfirmDialog
          title={t.liftTitle(lifting)}
          confirm={t.liftConfirm}
          onConfirm={() => call('forget/lift', { workspace: workspace.id, path: lifting })}
          onClose={() => setLifting(undefined)}
        >
          <p>{t.liftHelp}</p>
        </ConfirmDialog>
      )}
    </Section>
  )
}

interface GroupProps {
  readonly title: string
  readonly count: number
  readonly children: ReactNode
}

function Group({ title, count, children }: GroupProps): ReactNode {
  const format = useFormat()
  if (count === 0) return null
  return (
    <div>
      <h3 className="mb-1.5 text-xs font-semibold text-muted">
        {title} · {format.number(count)}
      </h3>
      {children}
    </div>
  )
}
