import type { Destination } from '../../src-main/contract/events.ts'
import type { Timeline } from '../../src-main/contract/history.ts'
import { createKept } from '../api/preferences.ts'
import { queryClient } from '../api/queries.ts'
import type { Moment } from './browsing.ts'

/** With no session: all that changed since the last review. */
export interface ReviewScope {
  readonly session?: string | undefined
  readonly turn?: number | undefined
}

type Page = 'history' | 'review' | 'settings' | 'storage' | 'protection'

interface Navigation {
  readonly page: Page
  /** The pages that Back returns through, the nearest last. */
  readonly trail: readonly Page[]
  readonly workspace: string | null
  /** Null shows the whole workspace. */
  readonly session: string | null
  /** The id of a row, or of a manual snapshot. */
  readonly row: string | null
  /** Where a link leads, until the history that holds it has arrived. */
  readonly sought: Destination | null
  /** The id of the row that the selected one is compared with, or `NOW`. */
  readonly base: string | null
  /** The number of the step of `base` that is meant, if not the whole row. */
  readonly baseStep: number | null
  /** Which end of each the comparison takes. */
  readonly moments: { readonly base: Moment; readonly selected: Moment }
  readonly review: ReviewScope
  readonly textFilter: string
  readonly pathFilter: string
}

const UNFILTERED = { textFilter: '', pathFilter: '' }
const RESULTS = { base: 'after', selected: 'after' } as const
const UNSELECTED = { row: null, sought: null, base: null, baseStep: null, moments: RESULTS }

export const useNavigation = createKept<Navigation>(
  (): Navigation => ({
    page: 'history',
    trail: [],
    workspace: null,
    session: null,
    review: {},
    ...UNSELECTED,
    ...UNFILTERED,
  }),
  {
    name: 'turnback.navigation',
    partialize: ({ workspace }) => ({ workspace }),
  },
)

export function showWorkspace(workspace: string): void {
  useNavigation.setState({ page: 'history', workspace, session: null, ...UNSELECTED, ...UNFILTERED })
}

export function showSession(session: string | null): void {
  useNavigation.setState({ page: 'history', session, ...UNSELECTED })
}

export function showRow(row: string): void {
  useNavigation.setState({ row, sought: null })
}

/** Shows a row from outside the timeline, widening the view if it would hide the row. */
export function selectRow(row: string): void {
  const { workspace, session } = useNavigation.getState()
  const shown = queryClient.getQueryData<Timeline>(['timeline', { workspace, session: session ?? undefined }])
  const isShown = shown?.rows.some(({ id }) => id === row)
  useNavigation.setState({ page: 'history', session: isShown ? session : null, ...UNSELECTED, ...UNFILTERED, row })
}

/** Opens the review of the workspace on show. */
export function showReview(review: ReviewScope = {}): void {
  useNavigation.setState({ page: 'review', review })
}

/** Brings the window to a workspace, a session or a turn. */
export function reveal({ workspace, session, turn, page }: Destination): void {
  showWorkspace(workspace)
  useNavigation.setState({ session: session ?? null, sought: { workspace, session, turn } })
  if (page === 'review') showReview({ session, turn })
  else if (page) showPage(page)
}

/** Null ends the comparison. */
export function compareWith(base: string | null, baseStep: number | null = null): void {
  useNavigation.setState({ base, baseStep, moments: RESULTS })
}

export function compareAt(side: keyof Navigation['moments'], moment: Moment): void {
  useNavigation.setState(({ moments }) => ({ moments: { ...moments, [side]: moment } }))
}

export function clearFilters(): void {
  useNavigation.setState(UNFILTERED)
}

export function showProtection(workspace: string): void {
  if (workspace !== useNavigation.getState().workspace)
    useNavigation.setState({ workspace, session: null, review: {}, ...UNSELECTED, ...UNFILTERED })
  showPage('protection')
}

export function showPage(page: Page): void {
  useNavigation.setState(({ page: left, trail }) => {
    // The history and the review have no Back, so a trail starts at them.
    const way = left === 'history' || left === 'review' ? [left] : [...trail, left]
    return { page, trail: way.includes(page) ? way.slice(0, way.indexOf(page)) : way }
  })
}

export function goBack(): void {
  showPage(useNavigation.getState().trail.at(-1) ?? 'history')
}
