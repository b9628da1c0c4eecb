// The plugin's files in DSH's home: one JSON object a line, only ever appended to.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'

export function makeFolderFor(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
}

export function appendLine(file: string, value: object): void {
  makeFolderFor(file)
  // The line break comes first, so that a line torn by a crash spoils no other.
  appendFileSync(file, `\n${JSON.stringify(value)}`)
}

/** Leaves out torn lines. */
export function readLines<Line extends object>(file: string): Line[] {
  if (!existsSync(file)) return []
  return readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line) => {
      try {
        return (JSON.parse(line) as Line | null) ?? []
      } catch {
        return []
      }
    })
}
