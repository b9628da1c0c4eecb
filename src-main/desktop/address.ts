import type { Destination } from '../contract/events.ts'
import { signedInAddress } from '../link/sign-in.ts'

/** Signs the window in and, given a place, opens it there. */
export function windowAddress(dataFolder: string, url: string, place?: Destination): string {
  const parts = (['workspace', 'session', 'turn'] as const).flatMap((key) =>
    place?.[key] === undefined ? [] : `${key}=${encodeURIComponent(place[key])}`,
  )
  return [signedInAddress(dataFolder, url), ...parts].join('&')
}
