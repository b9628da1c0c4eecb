import type { ReactNode } from 'react'
import { LoadingState } from '../ui/empty-state.tsx'

export function App(): ReactNode {
  return <LoadingState />
}
