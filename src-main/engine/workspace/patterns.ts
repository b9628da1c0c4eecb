import ignore, { type Ignore } from 'ignore'
import { nameOf } from '../../contract/paths.ts'

/** The usual disks of macOS and Windows do not tell letter case apart, and git follows them. */
export const foldsCase = process.platform !== 'linux'

/** Gitignore syntax, with LF or CRLF. */
export const matcherOf = (text: string): Ignore => ignore({ ignorecase: foldsCase, allowRelativePaths: true }).add(text)

/** Text that a name must hold for the pattern to match it. Brackets and escapes count as wildcards. */
function literalOf(pattern: string): string {
  const simple = pattern
    .replace(/^\uFEFF?!?/, '')
    .replace(/[\s/]+$/, (end) => (/\/\s/.test(end) ? '/*' : ''))
    .replace(/[[\\](.*[[\]\\])?.?/s, (span) => (span.includes('/') ? '/*' : '*'))
  const runs = nameOf(simple).split(/[*?]+/)
  const longest = runs.reduce((most, run) => (run.length > most.length ? run : most))
  const escaped = longest.replaceAll(/[$()+.^{|}\]]/g, '\\$&')
  if (runs[0] === longest) return `^${escaped}`
  return runs.at(-1) === longest ? `${escaped}\\s*$` : escaped
}

/** Passes every name that one of the patterns could match, in one test and not one for each. */
export function nameFilterOf(text: string): RegExp {
  const patterns = text.split(/\r?\n/).filter((line) => line.trim() !== '' && !line.startsWith('#'))
  return new RegExp(patterns.map(literalOf).join('|') || '(?!)', foldsCase ? 'i' : '')
}

export const below = (folder: string, path: string, isFolder: boolean): string =>
  (folder === '' ? path : path.slice(folder.length + 1)) + (isFolder ? '/' : '')
