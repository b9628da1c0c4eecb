import { CircleAlert } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { Button } from '../ui/button.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { useStrings } from './strings.ts'

/** Without it, a fault in drawing leaves a blank window. React offers boundaries only as classes. */
export class FaultBoundary extends Component<{ readonly children: ReactNode }, { readonly failed: boolean }> {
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
