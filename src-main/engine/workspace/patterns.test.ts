import fc from 'fast-check'
import { expect, it } from 'vitest'
import { matcherOf, nameFilterOf } from './patterns.ts'

const textOf = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength })

it('lets through every name that a pattern matches', () => {
  const pattern = textOf([...'aab.**?/![]\\ #+(-'.split(''), '**/', '[a-b]', '中'], 5)
  // On Windows no name holds a backslash, and the matcher reads one as a slash.
  const letters = `aaab.*![] #+(${process.platform === 'win32' ? '' : '\\'}中`
  const path = fc.array(textOf(letters.split(''), 3), { minLength: 1, maxLength: 2 })
  let matched = 0
  const property = fc.property(pattern, path, fc.constantFrom('', '/'), (text, names, end) => {
    const matcher = matcherOf(text)
    const saysOf = (each) => Object.values(matcher.test(each)).some(Boolean)
    if (!saysOf(names.join('/') + end) || (names.length > 1 && saysOf(`${names[0]}/`))) return
    matched++
    expect(nameFilterOf(text).test(names.at(-1))).toBe(true)
  })
  fc.assert(property, { seed: 6, numRuns: 30_000 })
  expect(matched).toBeGreaterThan(500)
})

it('stops the names that none could match', () => {
  const filter = nameFilterOf('# built\n*.o\n/dist/\n!keep.o\n*.tab.[ch]\ncscope.*\n')
  const names = ['main.c', 'main.o', 'dist', 'redist', 'a.tab.c', 'cscope.out']
  expect(names.filter((name) => filter.test(name))).toEqual(['main.o', 'dist', 'a.tab.c', 'cscope.out'])
})

it('lets through a name that is one wide space', () => {
  const text = 'notes/\u3000'
  expect([matcherOf(text).ignores(text), nameFilterOf(text).test('\u3000')]).toEqual([true, true])
})
