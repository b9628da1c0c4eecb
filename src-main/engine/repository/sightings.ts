// Places a reflog that was never copied among the scans, by the commit that each saw and by when it looked.
import type { Sighting } from '../store/scans.ts'
import type { LogEntry } from './refs.ts'

const secondOf = ({ time }: Sighting): number => Math.floor(time / 1000)

/** For each sighting, how many entries the log had by then. Undefined where the log does not show that commit. */
function lengthsAt(log: readonly LogEntry[], sightings: readonly Sighting[]): (number | undefined)[] {
  const byHead = new Map<string | undefined, number[]>([[log[0]?.old, [0]]])
  log.forEach(({ tip }, index) => byHead.get(tip)?.push(index + 1) ?? byHead.set(tip, [index + 1]))

  // Git logs whole seconds. Sightings within one keep their order by leaving room for those that follow.
  const lengths: (number | undefined)[] = sightings.map(() => undefined)
  for (let at = sightings.length - 1, most = Infinity; at >= 0; at--) {
    const [sighting, next] = [sightings[at]!, sightings[at + 1]]
    const second = secondOf(sighting)
    if (next && secondOf(next) !== second) most = Infinity
    lengths[at] = byHead
      .get(sighting.head)
      ?.findLast((length) => length <= most && (log[length - 1]?.time ?? 0) <= second)
    most = lengths[at] ?? most
  }

  // If git ran again in that second, the commands that led back to the same commit are taken as part of that run.
  sightings.forEach((sighting, at) => {
    const [latest, second] = [lengths[at], secondOf(sighting)]
    if (latest === undefined || log[latest]?.time !== second) return
    const isPossible = (length: number): boolean =>
      length >= (lengths[at - 1] ?? 0) && length <= latest && log[length]!.time === second
    lengths[at] = byHead.get(sighting.head)!.find(isPossible) ?? latest
  })
  return lengths
}

/** For each sighting, the entries that lead there from the one before. There are none where the log has a gap. */
export function entriesBefore(log: readonly LogEntry[], sightings: readonly Sighting[]): LogEntry[][] {
  const lengths = lengthsAt(log, sightings)
  return lengths.map((end, at) => {
    const start = lengths[at - 1]
    const entries = start === undefined || end === undefined ? [] : log.slice(start, end)
    const isUnbroken = entries.every(({ old }, index) => old === (entries[index - 1]?.tip ?? sightings[at - 1]!.head))
    return isUnbroken ? entries : []
  })
}
