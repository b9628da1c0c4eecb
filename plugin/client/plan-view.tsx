import { type ReactElement, useMemo } from 'react'
import { isOutside } from '../../src-main/contract/paths.ts'
import { leftoversOf, rowsOf } from '../../src-main/contract/plan-rows.ts'
import { isOthersUsualWork } from '../../src-main/contract/selection.ts'
import { wordWarning } from '../../src-main/contract/words/plan.ts'
import { Notice, Text } from './elements.tsx'
import { FailedList, LeftAlone, Losses } from './path-lists.tsx'
import { PlanList, type PlanProps } from './plan-list.tsx'
import { forecastFor } from './rewind-flow.ts'
import { planWords } from './strings.ts'

export function PlanView(props: PlanProps): ReactElement {
  const { t, preview } = props
  const { plan, ticks } = preview
  const { onlySession } = ticks
  const words = planWords(t)
  const { counts, chosen, warnings } = forecastFor(preview)
  const { sources, data } = useMemo(() => rowsOf(plan.items, { onlySession }), [plan, onlySession])
  const leftovers = useMemo(() => leftoversOf(plan.skipped), [plan])

  return (
    <>
      <Losses t={t} leftovers={leftovers} />
      {preview.askedToStop && !plan.working && <Text>{words.agentsStopped}</Text>}
      {plan.undoes && (
        <Text>
          {words.undoes(
            plan.undoes,
            new Date(plan.undoes.time).toLocaleString(t('locale'), { dateStyle: 'medium', timeStyle: 'short' }),
          )}
        </Text>
      )}
      {plan.items.some((item) => isOthersUsualWork(item) && !chosen.has(item) && !isOutside(item.path)) && (
        <Text>{ticks.onlySession ? t('plan.only-session') : words.othersKept}</Text>
      )}
      {warnings.map((warning) => (
        <Notice key={warning.kind}>{wordWarning(words, warning)}</Notice>
      ))}
      {warnings.some(({ kind }) => kind === 'other-project') && (
        <label className="tb-row" data-chosen>
          <input
            type="checkbox"
            checked={ticks.replace ?? false}
            disabled={preview.stage === 'applying'}
            onChange={(event) => props.onChange({ ...ticks, replace: event.target.checked })}
          />
          {words.replace}
        </label>
      )}
      {plan.items.length > 0 ? (
        <section>
          <h3 className="tb-heading" aria-live="polite">
            {words.counts(counts).join(' · ')}
          </h3>
          {sources.length > 0 && <PlanList {...props} label={t('plan.files')} rows={sources} />}
        </section>
      ) : (
        <Text>{t('plan.nothing')}</Text>
      )}
      {data.length > 0 && (
        <section>
          <h3 className="tb-heading">{words.rows.data}</h3>
          <PlanList {...props} label={words.rows.data} rows={data} />
        </section>
      )}
      <FailedList t={t} title="plan.refused" paths={plan.refused} />
      <LeftAlone t={t} leftovers={leftovers} />
    </>
  )
}
