// Provides Windows Node and a Wine prefix in .cache, and starts programs there. It uses only Node, so that it can run
// as a script while the dependencies are still being installed.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'

const NODE_VERSION = '22.22'
const PREREQUISITES = {
  wine: "Debian's packages wine and wine64",
  setarch: "Debian's package util-linux",
  'x86_64-w64-mingw32-g++-posix': "Debian's package g++-mingw-w64-x86-64-posix",
  micromamba: 'it, since it fetches Node for Windows from conda-forge',
}

export const root = resolve(import.meta.dirname, '../../..')
fs.mkdirSync(join(root, '.cache'), { recursive: true })
export const cache = join(fs.realpathSync(join(root, '.cache')), 'windows')
export const nodeFolder = join(cache, `node-${NODE_VERSION}`)
const prefix = join(cache, 'prefix')

const wineEnv = {
  PATH: process.env.PATH,
  HOME: prefix,
  // Wine reads file names in the locale's encoding.
  LC_ALL: 'C.UTF-8',
  WINEPREFIX: prefix,
  WINEDEBUG: '-all',
  // Otherwise Wine offers to download .NET and a browser engine, and writes menu entries.
  WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
}

/** Wine shows the Linux root as drive Z. */
export const windowsPath = (path) => `Z:${path.replaceAll('/', '\\')}`

/** Output goes to a file: Windows Node cannot write to a Linux pipe, and Wine's services would hold one open. */
export function start(command, args, options = {}) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'turnback-output-'))
  const [stdout, stderr] = ['stdout', 'stderr'].map((name) => join(folder, name))
  const files = [stdout, stderr].map((path) => fs.openSync(path, 'a'))
  const child = spawn(command, args, { cwd: root, ...options, stdio: ['ignore', ...files] })
  for (const file of files) fs.closeSync(file)
  const ended = once(child, 'exit')
    .then(([code]) => ({ code, stdout: fs.readFileSync(stdout, 'utf8'), stderr: fs.readFileSync(stderr, 'utf8') }))
    .finally(() => fs.rmSync(folder, { recursive: true }))
  return { child, ended }
}

export async function run(command, args, options) {
  const { code, stdout, stderr } = await start(command, args, options).ended
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited ${code}:\n${stdout}${stderr}`)
  return stdout
}

// Debian's Wine reserves no addresses. Placed at random, its heap takes one that Windows needs in 1 of 1,000 starts.
const AT_FIXED_ADDRESSES = ['--addr-no-randomize', 'wine']

export const wine = (...args) => run('setarch', [...AT_FIXED_ADDRESSES, ...args], { env: wineEnv })

export const startNode = (args, { cwd, env } = {}) =>
  start('setarch', [...AT_FIXED_ADDRESSES, join(nodeFolder, 'node.exe'), ...args], { cwd, env: { ...wineEnv, ...env } })

/** Has `make` fill `folder`, unless it has done so to the end before, for the same `inputs`. */
export async function provide(folder, inputs, make) {
  const mark = `${folder}.done`
  if (fs.existsSync(mark) && fs.existsSync(folder) && fs.readFileSync(mark, 'utf8') === inputs) return
  for (const path of [mark, folder]) fs.rmSync(path, { recursive: true, force: true })
  fs.mkdirSync(cache, { recursive: true })
  await make()
  fs.writeFileSync(mark, inputs)
}

/** Wine's server would otherwise end with each program, and a start that meets its end fails. */
export async function startWine() {
  await stopWine()
  await run('wineserver', ['--persistent'], { env: wineEnv })
  await wine('wineboot')
}

/** Ends the programs of this prefix, and no others. */
export async function stopWine() {
  for (const flag of ['--kill', '--wait']) await start('wineserver', [flag], { env: wineEnv }).ended
}

export async function provideWine() {
  for (const [program, source] of Object.entries(PREREQUISITES)) {
    if (!process.env.PATH.split(delimiter).some((folder) => fs.existsSync(join(folder, program))))
      throw new Error(`The Windows tests need ${program}, which is not on PATH. Install ${source}.`)
  }
  const from = ['--platform', 'win-64', '--override-channels', '--channel', 'conda-forge']
  await provide(nodeFolder, NODE_VERSION, () =>
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', nodeFolder, ...from, `nodejs=${NODE_VERSION}`]),
  )
  await provide(prefix, await wine('--version'), async () => {
    fs.mkdirSync(prefix)
    await startWine()
    // Node refuses to start on Wine 8's default, Windows 7.
    await wine('winecfg', '-v', 'win10').finally(stopWine)
  })
}

if (process.argv[1] === import.meta.filename) {
  try {
    await provideWine()
  } catch (error) {
    console.error(error.message)
    process.exitCode = 1
  }
}
