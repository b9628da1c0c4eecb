import { defineStrings, LOCALES } from './language.ts'

export interface Format {
  readonly number: (value: number) => string
  readonly bytes: (size: number) => string
  /** As short as is clear: the time for today, with the date for other days. */
  readonly time: (time: number) => string
  readonly fullTime: (time: number) => string
  readonly clock: (time: number) => string
  /** Today, yesterday, or the weekday and date. */
  readonly day: (time: number) => string
}

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB']

/** Counts days by the local calendar. */
export const dayOf = (time: number): number => Math.floor((time / 60_000 - new Date(time).getTimezoneOffset()) / 1440)

/** Loading a locale's data takes tens of milliseconds, and most of these are never needed. */
function onFirstUse<T>(make: () => T): () => T {
  let made: T | undefined
  return () => (made ??= make())
}

function formatFor(locale: string, recentDays: readonly string[]): Format {
  const number = onFirstUse(() => new Intl.NumberFormat(locale, { maximumFractionDigits: 1 }))
  const clock = onFirstUse(() => new Intl.DateTimeFormat(locale, { timeStyle: 'short' }))
  const day = onFirstUse(
    () => new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' }),
  )
  const year = onFirstUse(() => new Intl.DateTimeFormat(locale, { dateStyle: 'medium' }))
  const full = onFirstUse(() => new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'medium' }))
  const weekday = onFirstUse(() => new Intl.DateTimeFormat(locale, { dateStyle: 'full' }))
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
    clock: (time) => clock().format(time),
    day: (time) => recentDays[dayOf(Date.now()) - dayOf(time)] ?? weekday().format(time),
  }
}

export const useFormat = defineStrings(
  formatFor(LOCALES.en, ['Today', 'Yesterday']),
  formatFor(LOCALES.zh, ['今天', '昨天']),
)
