/** Control characters, and the marks that reorder text or break lines, would let a name pose as something else. */
const DECEPTIVE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

export const escapeControls = (text: string): string =>
  text.replace(DECEPTIVE, (found) => SHORT_ESCAPES[found] ?? `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`)

const block = (lines: readonly string[]): string => lines.map((line) => `${escapeControls(line)}\n`).join('')

/** A command's result. */
export const print = (lines: readonly string[]): void => void process.stdout.write(block(lines))

export const printJson = (value: object): void => void process.stdout.write(`${JSON.stringify(value)}\n`)

/** Anything else, kept off stdout so that `--json` stays one object. */
export const tell = (lines: readonly string[]): void => void process.stderr.write(block(lines))

/** A heading with its lines indented below it, or nothing when there are none. */
export const section = (heading: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [heading, ...lines.map((line) => `  ${line}`)] : []

/** Local time; Swedish happens to write it the ISO way. */
export const timeOf = (time: number): string => new Date(time).toLocaleString('sv')
