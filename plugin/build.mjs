// Builds both halves of the plugin into plugin/dist, and fails if it outgrows its budget or gains a dependency.
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'vite'
import { renamableMembers } from './build/class-members.mjs'
import { packedDictionaries } from './build/dictionaries.mjs'

const MAX_BYTES = 100_000
const root = import.meta.dirname
const { name } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))

const minify = {
  compress: true,
  mangle: true,
  codegen: { removeWhitespace: true },
  mangleProps: { include: new RegExp(`^(${renamableMembers(join(root, '..')).join('|')})$`) },
}

const noDependencies = {
  name: 'no-dependencies',
  moduleParsed({ id }) {
    if (id.includes('node_modules')) this.error(`The plugin must have no dependencies, but it imports ${id}.`)
  },
}

const dictionaries = await packedDictionaries(join(root, 'client'))

async function bundle(entry, file, { external, output, isFirst = false }) {
  await build({
    root,
    configFile: false,
    logLevel: 'warn',
    plugins: [noDependencies, dictionaries],
    // The shortest form of JSX. The client's banner declares both names.
    oxc: { jsx: { runtime: 'classic', pragma: '$h', pragmaFrag: '$f', development: false } },
    build: {
      target: 'es2023',
      emptyOutDir: isFirst,
      lib: { entry, formats: [output.format], fileName: () => file },
      rolldownOptions: {
        external,
        output: { ...output, minify, comments: false, generatedCode: { symbols: false } },
      },
    },
  })
}

await bundle('host/index.ts', 'host.js', {
  isFirst: true,
  external: [/^node:/],
  output: { format: 'es' },
})
await bundle('client/index.ts', 'client.js', {
  external: ['react', 'react-dom'],
  // DSH loads a classic script that hands it a CommonJS factory.
  output: {
    format: 'cjs',
    postBanner: `window.__ModuleLoader__.load({id:${JSON.stringify(name)},factory(require){const exports={},{createElement:$h,Fragment:$f}=require('react');`,
    postFooter: 'return exports}})',
  },
})

const dist = join(root, 'dist')
const bytes = readdirSync(dist, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size, 0)
if (bytes > MAX_BYTES) throw new Error(`The plugin is ${bytes} bytes, over its limit of ${MAX_BYTES}.`)
console.log(`${name}: ${(bytes / 1000).toFixed(1)} kB`)
