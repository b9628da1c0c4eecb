import { ArrowLeft } from 'lucide-react'
import type { ReactNode } from 'react'
import { useRoute } from '../api/queries.ts'
import { useLanguageChoice, type LanguageChoice } from '../i18n/language.ts'
import { PairPanel } from '../pairing/pair-panel.tsx'
import { PairingList } from '../pairing/pairing-list.tsx'
import { showPage } from '../shell/navigation.ts'
import { Button } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Select } from '../ui/select.tsx'
import { SampleButton } from '../workspaces/sample-button.tsx'
import { ProtectionSection } from './protection-section.tsx'
import { Section } from './section.tsx'
import { useStrings } from './strings.ts'

export function SettingsPage(): ReactNode {
  const t = useStrings()
  const language = useLanguageChoice((state) => state.choice)
  const { data: status, error } = useRoute('app/status', {})
  return (
    <div className="h-full overflow-y-auto bg-surface p-8">
      <div className="mx-auto flex max-w-2xl flex-col gap-4">
        <header>
          <Button autoFocus variant="quiet" icon={ArrowLeft} className="-ml-2.5" onClick={() => showPage('history')}>
            {t.back}
          </Button>
          <h1 className="mt-1 text-2xl font-semibold tracking-tight">{t.settings}</h1>
        </header>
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
      </div>
    </div>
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
