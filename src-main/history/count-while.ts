/** The length of the run at the start for which `holds`, by bisection. */
export function countWhile<Item>(sorted: readonly Item[], holds: (item: Item) => boolean): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (holds(sorted[middle] as Item)) low = middle + 1
    else high = middle
  }
  return low
}
