// Builds both halves of the plugin into plugin/dist, and fails if it outgrows its budget or gains a dependency.
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build, normalizePath, runnerImport } from 'vite'

const MAX_BYTES = 100_000
const root = import.meta.dirname
const { name } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))

const noDependencies = {
  name: 'no-dependencies',
  moduleParsed({ id }) {
    if (id.includes('node_modules')) this.error(`The plugin must have no dependencies, but it imports ${id}.`)
  },
}

const importSource = async (file) => (await runnerImport(join(root, file), { logLevel: 'warn' })).module

/** Ships the Chinese texts in the order of the English ones, so that each key is in the bundle once. */
const sharedKeys = {
  name: 'shared-keys',
  async load(id) {
    if (normalizePath(id) !== normalizePath(join(root, 'client/strings-zh.ts'))) return null
    const [{ en }, { zh }] = await Promise.all(['client/strings.ts', 'client/strings-zh.ts'].map(importSource))
    return `import { en } from './strings.ts'
      const texts = ${JSON.stringify(Object.keys(en).map((key) => zh[key]))}
      export const zh = Object.fromEntries(Object.keys(en).map((key, index) => [key, texts[index]]))`
  },
}

async function bundle(entry, file, { external, output }) {
  await build({
    root,
    configFile: false,
    logLevel: 'warn',
    plugins: [noDependencies, sharedKeys],
    // The shortest form of JSX. The client's banner declares both names.
    oxc: { jsx: { runtime: 'classic', pragma: '$h', pragmaFrag: '$f', development: false } },
    build: {
      target: 'es2023',
      emptyOutDir: false,
      lib: { entry, formats: [output.format], fileName: () => file },
      rolldownOptions: { external, output: { ...output, minify: true } },
    },
  })
  return statSync(join(root, 'dist', file)).size
}

const hostBytes = await bundle('host/index.ts', 'host.js', {
  external: [/^node:/],
  output: { format: 'es' },
})
const clientBytes = await bundle('client/index.ts', 'client.js', {
  external: ['react', 'react-dom'],
  // DSH loads a classic script that hands it a CommonJS factory.
  output: {
    format: 'cjs',
    postBanner: `window.__ModuleLoader__.load({id:${JSON.stringify(name)},factory(require){const exports={},{createElement:$h,Fragment:$f}=require('react');`,
    postFooter: 'return exports}})',
  },
})

// Only a consumer has Cordis, so the line that names it is added here.
const onContext = "declare module '@deepseek-ai/cordis' {\n  interface Context {\n    turnback: Turnback\n  }\n}\n"
const serviceTypes = readFileSync(join(root, 'host', 'service-types.ts'), 'utf8')
writeFileSync(join(root, 'dist', 'service.d.ts'), `${serviceTypes}\n${onContext}`)

const bytes = hostBytes + clientBytes
if (bytes > MAX_BYTES) throw new Error(`The plugin is ${bytes} bytes, over its limit of ${MAX_BYTES}.`)
console.log(`${name}: ${(bytes / 1000).toFixed(1)} kB`)
