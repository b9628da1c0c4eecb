import { create } from 'zustand'
import { persist } from 'zustand/middleware'

interface Navigation {
  readonly page: 'history' | 'settings'
  readonly workspace: string | null
  /** Null shows the whole workspace. */
  readonly session: string | null
  /** The id of a row, or of a manual snapshot. */
  readonly row: string | null
}

export const useNavigation = create<Navigation>()(
  persist((): Navigation => ({ page: 'history', workspace: null, session: null, row: null }), {
    name: 'turnback.navigation',
    partialize: ({ workspace }) => ({ workspace }),
  }),
)

export function showWorkspace(workspace: string): void {
  useNavigation.setState({ page: 'history', workspace, session: null, row: null })
}

export function showSession(session: string | null): void {
  useNavigation.setState({ page: 'history', session, row: null })
}

export function showRow(row: string): void {
  useNavigation.setState({ row })
}

export function showPage(page: Navigation['page']): void {
  useNavigation.setState({ page })
}
