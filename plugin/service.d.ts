// What `dsh-turnback/service` gives other plugins. Only they have Cordis, so it is named here and not in the source.
import type { Turnback } from './host/service-types.js'

export type * from './host/service-types.js'

declare module '@deepseek-ai/cordis' {
  interface Context {
    turnback: Turnback
  }
}
