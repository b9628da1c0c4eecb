import { FlaskConical } from 'lucide-react'
import type { ReactNode } from 'react'
import { useAction } from '../api/queries.ts'
import { useLanguage } from '../i18n/language.ts'
import { showWorkspace } from '../shell/navigation.ts'
import { Button } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { useStrings } from './strings.ts'

export function SampleButton(): ReactNode {
  const t = useStrings()
  const language = useLanguage()
  const sample = useAction('workspaces/sample', ({ id }) => showWorkspace(id))
  return (
    <div className="flex flex-col items-start gap-2">
      <Button icon={FlaskConical} busy={sample.isPending} onClick={() => sample.mutate({ language })}>
        {t.openSample}
      </Button>
      <ErrorNotice error={sample.error} />
    </div>
  )
}
