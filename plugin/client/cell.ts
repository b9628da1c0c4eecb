import { useSyncExternalStore } from 'react'

/** A value that components can follow. */
export interface Cell<Value> {
  get(): Value
  set(value: Value): void
  subscribe(listener: () => void): () => void
}

export function cell<Value>(value: Value): Cell<Value> {
  const listeners = new Set<() => void>()
  return {
    get: () => value,
    set(next) {
      if (Object.is(next, value)) return
      value = next
      for (const listener of listeners) listener()
    },
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}

export function useCell<Value>(source: Pick<Cell<Value>, 'get' | 'subscribe'>): Value {
  return useSyncExternalStore(source.subscribe, source.get)
}
