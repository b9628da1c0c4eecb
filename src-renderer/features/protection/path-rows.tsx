import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { capitalised } from '../../../src-main/contract/words/plan.ts'
import { Button } from '../../ui/button.tsx'
import { PathLabel } from '../../ui/path-label.tsx'
import { VirtualList } from '../../ui/virtual-list.tsx'
import type { Change } from './change-dialog.tsx'
import { useStrings } from './strings.ts'

export interface PathRow {
  readonly path: string
  readonly isFolder?: boolean
  readonly detail?: string
  readonly isGap?: boolean
  /** What its buttons offer. */
  readonly changes?: readonly Omit<Change, 'path'>[]
}

interface PathRowsProps {
  readonly label: string
  readonly rows: readonly PathRow[]
  readonly onChange: (change: Change) => void
}

export function PathRows({ label, rows, onChange }: PathRowsProps): ReactNode {
  const t = useStrings()
  if (rows.length === 0) return null
  return (
    <VirtualList
      role="list"
      label={label}
      items={rows}
      rowHeight={rows.some(({ detail }) => detail) ? 48 : 36}
      keyOf={({ path }) => path}
      className="max-h-68 rounded-lg border"
      rowClassName="gap-1 pr-1.5 pl-3"
    >
      {({ path, isFolder = false, detail, isGap, changes = [] }) => (
        <>
          {isGap && <TriangleAlert size={15} className="mr-1.5 text-warning" />}
          <div className="min-w-0 flex-1">
            <PathLabel path={path} folder={isFolder} />
            {detail && (
              <p title={capitalised(detail)} className="truncate text-xs text-muted">
                {capitalised(detail)}
              </p>
            )}
          </div>
          {changes.map((change) => {
            const text = change.lift ? t.takeBack[change.rule] : t[change.rule]
            return (
              <Button
                key={change.rule}
                variant={isGap && change.rule === 'protect' ? 'plain' : 'link'}
                aria-label={`${text} ${path}`}
                className="text-xs"
                onClick={() => onChange({ ...change, path })}
              >
                {text}
              </Button>
            )
          })}
        </>
      )}
    </VirtualList>
  )
}
