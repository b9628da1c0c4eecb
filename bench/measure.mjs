export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

export async function time(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Times each side once a round, taking turns to go first, so that a busy machine slows them alike. */
export async function interleave(rounds, sides, prepare = async () => {}) {
  const names = Object.keys(sides)
  const times = Object.fromEntries(names.map((name) => [name, []]))
  for (let round = 0; round < rounds; round++) {
    await prepare(round)
    for (const name of round % 2 ? names.toReversed() : names) times[name].push(await time(sides[name]))
  }
  return times
}

export const ms = (value) => `${value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 })} ms`
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`

export const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`)

export function printHeader(...cells) {
  printRow(...cells)
  printRow(...cells.map(() => '---'))
}

/** The ratio is the median of each round's own. */
export function printTimes(name, { turnback, git, statusFirst }) {
  printRow(
    name,
    ms(median(turnback)),
    ms(median(git)),
    median(turnback.map((value, round) => value / git[round])).toFixed(3),
    statusFirst ? ms(median(statusFirst)) : '',
  )
}
