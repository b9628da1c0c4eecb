import { signedInAddress } from '../link/sign-in.ts'

export interface Place {
  readonly workspace: string
  readonly session?: string | undefined
  readonly turn?: number | undefined
}

/** Signs the window in and, given a place, opens it there. */
export function windowAddress(dataFolder: string, url: string, place?: Place): string {
  const parts = (['workspace', 'session', 'turn'] as const).flatMap((key) =>
    place?.[key] === undefined ? [] : `${key}=${encodeURIComponent(place[key])}`,
  )
  return [signedInAddress(dataFolder, url), ...parts].join('&')
}
