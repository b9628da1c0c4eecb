import type { ReactNode } from 'react'
import { Button } from '../ui/button.tsx'
import { Notice } from '../ui/notice.tsx'
import { usePrompts } from './prompts.ts'
import { useStrings } from './strings.ts'

/** Keeps a held prompt in sight while the user looks at the files. */
export function UnsentBar(): ReactNode {
  const t = useStrings()
  const { unsent, isPutOff } = usePrompts()
  if (!unsent || !isPutOff) return null
  return (
    <Notice
      banner
      tone="warning"
      action={<Button onClick={() => usePrompts.setState({ isPutOff: false })}>{t.showPrompt}</Button>}
    >
      {t.promptHeld}
    </Notice>
  )
}
