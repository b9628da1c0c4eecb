import type { ReactNode } from 'react'
import { useRoute } from '../../api/queries.ts'
import { type LanguageChoice, useLanguageChoice } from '../../i18n/language.ts'
import { goBack } from '../../state/navigation.ts'
import { Select } from '../../ui/fields.tsx'
import { ErrorNotice } from '../../ui/notice.tsx'
import { Page, Section } from '../../ui/page.tsx'
import { PairPanel } from '../pairing/pair-panel.tsx'
import { PairingList } from '../pairing/pairing-list.tsx'
import { SampleButton } from '../workspaces/add-buttons.tsx'
import { ProtectionSection } from './protection-section.tsx'
import { useStrings } from './strings.ts'

export function SettingsPage(): ReactNode {
  const t = useStrings()
  const language = useLanguageChoice((state) => state.choice)
  const { data: status, error } = useRoute('app/status', {})
  return (
    <Page title={t.settings} onBack={goBack}>
      <ErrorNotice error={error} />
      <Section title={t.dsh}>
        <PairPanel />
        {status && <PairingList status={status} />}
      </Section>
      <ProtectionSection />
      <Section title={t.appearance}>
        <Line label={t.language}>
          <Select<LanguageChoice>
            label={t.language}
            value={language}
            options={[
              { value: 'system', label: t.system },
              { value: 'en', label: 'English' },
              { value: 'zh', label: '简体中文' },
            ]}
            onChange={(choice) => useLanguageChoice.setState({ choice })}
          />
        </Line>
      </Section>
      <Section title={t.about}>
        <Line label={t.version}>{status?.version}</Line>
        <Line label={t.dataFolder}>{status?.dataFolder}</Line>
        <Line label={t.sample}>
          <SampleButton />
        </Line>
      </Section>
    </Page>
  )
}

function Line({ label, children }: { readonly label: string; readonly children: ReactNode }): ReactNode {
  return (
    <div className="flex items-center justify-between gap-6">
      <span className="shrink-0 text-muted">{label}</span>
      <div className="wrap-anywhere">{children}</div>
    </div>
  )
}
