import type { Destination } from '../../src-main/contract/events.ts'

/** The place that an address's fragment names, if it names one. */
function destinationOf(fragment: URLSearchParams): Destination | null {
  const workspace = fragment.get('workspace')
  if (!workspace) return null
  const turn = Number(fragment.get('turn'))
  return {
    workspace,
    session: fragment.get('session') || undefined,
    turn: Number.isInteger(turn) && turn > 0 ? turn : undefined,
  }
}

/** Takes it out of the address too, so that a reload does not jump there again. */
export function takeDestination(): Destination | null {
  const fragment = new URLSearchParams(location.hash.slice(1))
  const destination = destinationOf(fragment)
  if (!destination) return null
  for (const name of ['workspace', 'session', 'turn']) fragment.delete(name)
  history.replaceState(null, '', location.pathname + (fragment.size > 0 ? `#${fragment}` : ''))
  return destination
}
