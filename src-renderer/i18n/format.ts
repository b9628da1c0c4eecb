import { defineStrings, LOCALES } from './language.ts'

export interface Format {
  readonly number: (value: number) => string
  readonly bytes: (size: number) => string
  /** As short as is clear: the time for today, with the date for other days. */
  readonly time: (time: number) => string
  readonly fullTime: (time: number) => string
}

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB']

/** Loading a locale's data takes tens of milliseconds, and most of these are never needed. */
function onFirstUse<T>(make: () => T): () => T {
  let made: T | undefined
  return () => (made ??= make())
}

function formatFor(locale: string): Format {
  const number = onFirstUse(() => new Intl.NumberFormat(locale, { maximumFractionDigits: 1 }))
  const clock = onFirstUse(() => new Intl.DateTimeFormat(locale, { timeStyle: 'short' }))
  const day = onFirstUse(
    () => new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' }),
  )
  const year = onFirstUse(() => new Intl.DateTimeFormat(locale, { dateStyle: 'medium' }))
  const full = onFirstUse(() => new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'medium' }))
  return {
    number: (value) => number().format(value),
    bytes(size) {
      const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), UNITS.length - 1)
      return `${number().format(size / 1024 ** power)} ${UNITS[power]}`
    },
    time(time) {
      const [then, now] = [new Date(time), new Date()]
      if (then.toDateString() === now.toDateString()) return clock().format(then)
      return (then.getFullYear() === now.getFullYear() ? day : year)().format(then)
    },
    fullTime: (time) => full().format(time),
  }
}

export const useFormat = defineStrings(formatFor(LOCALES.en), formatFor(LOCALES.zh))
