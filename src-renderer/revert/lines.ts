export const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/))

const wordsOf = (line: string): string[] => line.match(/\w+|[^]/gu) ?? []

/** Splits `line` into what it shares with `other` at its start, the rest, and what it shares at its end. */
export function splitAtDifference(line: string, other: string): [start: string, differing: string, end: string] {
  const [own, theirs] = [wordsOf(line), wordsOf(other)]
  const shorter = Math.min(own.length, theirs.length)
  let [start, end] = [0, 0]
  while (start < shorter && own[start] === theirs[start]) start++
  while (start + end < shorter && own.at(-1 - end) === theirs.at(-1 - end)) end++
  const stop = own.length - end
  return [own.slice(0, start).join(''), own.slice(start, stop).join(''), own.slice(stop).join('')]
}
