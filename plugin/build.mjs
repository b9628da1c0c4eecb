// Builds both halves of the plugin into plugin/dist, and fails if it outgrows its budget or gains a dependency.
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { build, normalizePath, runnerImport } from 'vite'

const MAX_BYTES = 100_000
const root = import.meta.dirname
const { name } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))

/** Members of the plugin's own classes. The minifier renames them, so none may also be a name in DSH, JSON or a file. */
const OWN_MEMBERS = `
  addAboveComposer addDictionaries addOverlay addPicker addSettingsSection addToEveryTurn addToHeader adoptBranch
  afterConnect allSessions background beforeFileWrite beforeStep callHost catchUp changeAfter editPrompt flipped
  forkedFor hasLeftProject hasWorkingSubagent insist isLive isLocked isPrompt isReporting joinSteps liveSessions
  madeFor markSent markUnsent onCommand onDispose onFlip onOutcome onSessionChange onState onSubagentEnd
  approvalAsked aroundTool beforeCall beforeTool drained isKnown isMixed launches onApprovalAsked onMiss
  stepReporter subagentOpened timeLimit toolUse watchJobs onTurnBoundary preImages reach servePage settleFork stalled stopJobs stopTurn stopWork storeBranch subagentEnded
  takeOpening tellModel tellWithoutPage translator turnEnded whileLoaded withParents`
const minify = {
  compress: true,
  mangle: true,
  codegen: { removeWhitespace: true },
  mangleProps: { include: new RegExp(`^(${OWN_MEMBERS.trim().split(/\s+/).join('|')})$`) },
}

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

async function bundle(entry, file, { external, output, isFirst = false }) {
  await build({
    root,
    configFile: false,
    logLevel: 'warn',
    plugins: [noDependencies, sharedKeys],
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
