import { type ComponentProps, type ReactNode, useState } from 'react'
import type { Plan } from '../../../src-main/contract/plan.ts'
import { call } from '../../api/client.ts'
import { Checkbox } from '../../ui/fields.tsx'
import { ErrorNotice } from '../../ui/notice.tsx'
import { updateFlow, useFlow } from './flow.ts'
import { usePrompts } from './prompts.ts'
import { useStrings } from './strings.ts'

interface PromptEditorProps {
  readonly turn: NonNullable<Plan['turn']>
  readonly prompt: string | undefined
}

export function PromptEditor({ turn: { session, turn }, prompt }: PromptEditorProps): ReactNode {
  const t = useStrings()
  const [error, setError] = useState<unknown>()
  const [isReading, setReading] = useState(false)
  const isAnotherHeld = usePrompts(({ unsent }) => unsent !== null) && prompt === undefined

  // The plan holds only the start of the prompt, which must never be sent in its place.
  async function begin(): Promise<void> {
    const { draft } = usePrompts.getState()
    if (draft?.session === session && draft.turn === turn) return updateFlow({ prompt: draft.text })
    const request = useFlow.getState().flow?.request
    setError(undefined)
    setReading(true)
    try {
      const whole = await call('prompts/read', { session, turn })
      if (useFlow.getState().flow?.request === request) updateFlow(whole)
    } catch (refusal) {
      setError(refusal)
    }
    setReading(false)
  }

  function edit(text: string): void {
    updateFlow({ prompt: text })
    usePrompts.setState({ draft: { session, turn, text } })
  }

  const isOn = prompt !== undefined || isReading
  return (
    <div className="flex shrink-0 flex-col gap-1.5 border-t px-5 py-2.5 low:py-1.5">
      <div className="flex flex-wrap items-center justify-between gap-x-6">
        <Checkbox
          checked={isOn}
          disabled={isAnotherHeld}
          onChange={(on) => (on ? void begin() : updateFlow({ prompt: undefined }))}
        >
          <span className="font-medium">{t.editPrompt}</span>
        </Checkbox>
        <p className="text-xs text-muted">{isAnotherHeld ? t.anotherHeld : isOn ? t.sendHelp : t.refillHelp}</p>
      </div>
      <ErrorNotice error={error} />
      {prompt !== undefined && <PromptField value={prompt} onChange={(event) => edit(event.target.value)} />}
    </div>
  )
}

export function PromptField(props: ComponentProps<'textarea'>): ReactNode {
  const t = useStrings()
  return (
    <textarea
      aria-label={t.prompt}
      className="field-sizing-content max-h-[min(12rem,22dvh)] min-h-16 low:min-h-0 w-full resize-none rounded-md border border-line-strong bg-canvas px-2.5 py-1.5 -outline-offset-1 placeholder:text-muted"
      {...props}
    />
  )
}
