import type { AppEvent } from '../contract/events.ts'
import type { Subscriber } from './event-stream.ts'

export interface Events {
  emit(event: AppEvent): void
  subscribe(subscriber: Subscriber<AppEvent>): () => void
}

export function createEvents(): Events {
  const subscribers = new Set<Subscriber<AppEvent>>()
  return {
    emit(event) {
      for (const subscriber of subscribers) subscriber.send(event)
    },
    subscribe(subscriber) {
      subscribers.add(subscriber)
      return () => subscribers.delete(subscriber)
    },
  }
}
