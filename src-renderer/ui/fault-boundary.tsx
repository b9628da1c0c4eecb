import { CircleAlert } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { Button } from './button.tsx'
import { EmptyState } from './empty-state.tsx'
import { useStrings } from './strings.ts'

interface FaultBoundaryProps {
  readonly children: ReactNode
}

/** Without it, a fault in drawing blanks the whole window. React offers boundaries only as classes. */
export class FaultBoundary extends Component<FaultBoundaryProps, { readonly failed: boolean }> {
  override state = { failed: false }

  static getDerivedStateFromError = (): { failed: boolean } => ({ failed: true })

  override render(): ReactNode {
    return this.state.failed ? <Fault /> : this.props.children
  }
}

function Fault(): ReactNode {
  const t = useStrings()
  return (
    <EmptyState
      icon={CircleAlert}
      title={t.crashed}
      action={<Button onClick={() => location.reload()}>{t.reload}</Button>}
    >
      {t.crashedHelp}
    </EmptyState>
  )
}
