import type { Engine } from '../../engine/engine.ts'
import type { DshGateway } from '../dsh/gateway.ts'

export interface ApplyContext {
  readonly engine: Engine
  readonly dsh: DshGateway
  readonly onError: (error: unknown) => void
}
