// Builds both halves of the plugin into plugin/dist, and fails if it outgrows its budget or gains a dependency.
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'vite'

const MAX_BYTES = 100_000
const root = import.meta.dirname
const { name } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))

const noDependencies = {
  name: 'no-dependencies',
  moduleParsed({ id }) {
    if (id.includes('node_modules')) this.error(`The plugin must have no dependencies, but it imports ${id}.`)
  },
}

async function bundle(entry, file, { external, output }) {
  await build({
    root,
    configFile: false,
    logLevel: 'warn',
    plugins: [noDependencies],
    // DSH's page supplies React, but not its development JSX runtime.
    oxc: { jsx: { runtime: 'automatic', development: false } },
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
  external: ['react', 'react/jsx-runtime', 'react-dom'],
  // DSH loads a classic script that hands it a CommonJS factory.
  output: {
    format: 'cjs',
    postBanner: `window.__ModuleLoader__.load({id:${JSON.stringify(name)},factory(require){const exports={};`,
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
