export interface Finding {
  /** After a `fault`, turns are unprotected or history is at risk. */
  readonly state: 'ok' | 'warning' | 'fault'
  readonly message: string
  /** Null when all is well. */
  readonly fix: string | null
}

export interface Check extends Finding {
  readonly name: 'dsh' | 'plugin' | 'pairing' | 'versions' | 'app' | 'settings' | 'store'
}

export const fine = (message: string): Finding => ({ state: 'ok', message, fix: null })

export const warning = (message: string, fix: string): Finding => ({ state: 'warning', message, fix })

export const fault = (message: string, fix: string): Finding => ({ state: 'fault', message, fix })
