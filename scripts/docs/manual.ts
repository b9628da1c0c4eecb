// Reads the manual's pages for the tests beside this file.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PROJECT } from '../../src-main/testing/sandbox.ts'

export const read = (path: string): string => readFileSync(join(PROJECT, path), 'utf8').replaceAll('\r\n', '\n')

export const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, it]) => it)

export const codeSpans = (text: string): string[] => captures(text, /`([^`]+)`/g)

/** The cells of the table whose first column is `heading`. */
export function tableRows(page: string, heading: string): string[][] {
  const table = read(page)
    .split('\n\n')
    .find((block) => block.startsWith(`| ${heading} `))
  if (!table) throw new Error(`${page} has no table headed ${heading}.`)
  const [, , ...rows] = table.trim().split('\n')
  return rows.map((row) => captures(row, /\|([^|]+)/g).map((cell) => cell.trim()))
}
