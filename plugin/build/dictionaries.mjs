// Ships the two dictionaries as lists of texts, with the keys written once and each key's prefix once per run of keys.
import { join } from 'node:path'
import { normalizePath, parseSync, runnerImport } from 'vite'

/** `a.b`, `a.c`, `d` become `a.b .c d`. */
export function packKeys(keys) {
  const prefixOf = (key) => key?.split('.')[0]
  const packed = keys.map((key, index) => {
    if (!/^[^\s.]\S*$/.test(key)) throw new Error(`The key "${key}" has a space or starts with a dot.`)
    return key.includes('.') && prefixOf(key) === prefixOf(keys[index - 1]) ? key.slice(key.indexOf('.')) : key
  })
  return packed.join(' ')
}

/** Its own text goes into the bundle, so it may use nothing from this file. */
export function unpack(keys, texts) {
  let last = ''
  return Object.fromEntries(
    keys.split(' ').map((key, index) => [(last = key[0] === '.' ? last.split('.')[0] + key : key), texts[index]]),
  )
}

export async function packedDictionaries(folder) {
  const [english, chinese] = ['strings.ts', 'strings-zh.ts'].map((file) => normalizePath(join(folder, file)))
  const load = async (file) => (await runnerImport(file, { logLevel: 'warn' })).module
  const [{ en }, { zh }] = await Promise.all([english, chinese].map(load))
  const keys = Object.keys(en)
  const packed = (dictionary) => `unpack(keys, ${JSON.stringify(keys.map((key) => dictionary[key]))})`
  return {
    name: 'packed-dictionaries',
    enforce: 'pre',
    transform(code, id) {
      if (id === chinese) return `import { keys, unpack } from './strings.ts'\nexport const zh = ${packed(zh)}`
      if (id !== english) return null
      const { start, end } = parseSync(id, code)
        .program.body.flatMap(({ declaration }) => declaration?.declarations ?? [])
        .find((declared) => declared.id.name === 'en').init
      const shared = `export const keys = ${JSON.stringify(packKeys(keys))}\nexport ${unpack.toString()}\n`
      return shared + code.slice(0, start) + packed(en) + code.slice(end)
    },
  }
}
