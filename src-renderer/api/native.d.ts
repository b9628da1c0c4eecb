import type { NativeBridge } from '../../src-main/contract/native.ts'

declare global {
  interface Window {
    readonly turnback?: NativeBridge
  }
}
