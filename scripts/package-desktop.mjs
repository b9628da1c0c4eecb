// `npm run package`: makes this system's installer in dist/. Arguments, such as `--dir`, go to electron-builder.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { root, setUp } from './set-up.mjs'

/** Not a dependency: it brings hundreds of packages that only a release needs. */
const BUILDER = 'electron-builder@26.18.1'
const PREFIX = '.cache/electron-builder'

function run(purpose, command, args, options) {
  if (spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options }).status === 0) return
  console.error(`Packaging stopped: ${purpose} failed, see above.`)
  process.exit(1)
}

setUp()
// On Windows npm is a batch file, which only a shell can start.
const install = `npm install --prefix ${PREFIX} --save-exact --ignore-scripts --no-audit --no-fund ${BUILDER}`
run(`installing ${BUILDER}`, install, [], { shell: true })
const builder = join(root, PREFIX, 'node_modules', 'electron-builder', 'cli.js')
const flags = ['--config', 'electron-builder.config.mjs', '--publish', 'never', ...process.argv.slice(2)]
run('electron-builder', process.execPath, [builder, ...flags])
