export const unsupported = (action: string): Error => new Error(`This version of DSH does not let Turnback ${action}.`)
