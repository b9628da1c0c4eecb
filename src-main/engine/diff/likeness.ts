import { readTexts } from './exact-text.ts'

/** The share of the longer text that lies in lines which the other has too, from 0 to 1. */
export function likeness(contents: Record<'first' | 'second', Buffer>): number {
  const texts = readTexts(contents)
  if (typeof texts === 'string') return 0
  const unmatched = new Map<string, number>()
  for (const key of texts.first.keys) unmatched.set(key, (unmatched.get(key) ?? 0) + 1)
  let shared = 0
  for (const key of texts.second.keys) {
    const count = unmatched.get(key) ?? 0
    if (count > 0) shared += key.length
    unmatched.set(key, count - 1)
  }
  return shared / Math.max(1, texts.first.keys.join('').length, texts.second.keys.join('').length)
}
