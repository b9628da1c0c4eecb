import { Check, Copy } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { IconButton } from './button.tsx'
import { useStrings } from './strings.ts'

/** A command or a code to paste elsewhere. */
export function Copyable({ text }: { readonly text: string }): ReactNode {
  const t = useStrings()
  const [copied, setCopied] = useState<string>()
  return (
    <div className="flex items-start gap-2 rounded-lg border bg-surface p-1 pl-3 text-left">
      <code className="min-w-0 flex-1 py-1 font-mono text-xs/5 whitespace-pre-wrap wrap-anywhere text-ink select-all">
        {text}
      </code>
      <IconButton
        icon={copied === text ? Check : Copy}
        label={copied === text ? t.copied : t.copy}
        onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(text))}
      />
    </div>
  )
}
