import type { ReactNode } from 'react'
import { isCovered } from '../../../src-main/contract/always-on.ts'
import { ALWAYS_ON_WORDS } from '../../../src-main/contract/words/always-on.ts'
import { joinSentences } from '../../../src-main/contract/words/plan.ts'
import { useAction, useRoute } from '../../api/queries.ts'
import { useLanguage } from '../../i18n/language.ts'
import { Badge } from '../../ui/badge.tsx'
import { Checkbox } from '../../ui/fields.tsx'
import { ErrorNotice, Notice } from '../../ui/notice.tsx'
import { Section } from '../../ui/page.tsx'

export function AlwaysOnSection({ workspace }: { readonly workspace: string }): ReactNode {
  const t = ALWAYS_ON_WORDS[useLanguage()]
  const own = useRoute('always-on/list', {}).data?.workspaces.find((each) => each.workspace === workspace)
  const mark = useAction('always-on/mark')
  if (!own) return null
  const { cover, marked, problem } = own
  return (
    <Section title={t.title} control={isCovered(cover) ? <Badge tone="accent">{t.on}</Badge> : <Badge>{t.off}</Badge>}>
      <p className="-mt-2 text-muted">{joinSentences([t.help, t.covers[cover]])}</p>
      {problem && (
        <Notice tone="warning">
          {t.failed}
          <p className="text-xs text-muted">{problem.message}</p>
        </Notice>
      )}
      <Checkbox
        checked={marked}
        disabled={cover === 'off'}
        onChange={(next) => mark.mutate({ workspace, marked: next })}
      >
        {t.mark}
      </Checkbox>
      <ErrorNotice error={mark.error} />
    </Section>
  )
}
