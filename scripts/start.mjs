// `npm start`. `--background` and `--self-test` go to the desktop app. Other arguments, as in
// `npm start -- --port 8080`, choose the browser and go to `turnback serve`.
import { desktopObstacle, runElectron } from './electron.mjs'
import { stopWithParent } from './parent.mjs'
import { root, setUp } from './set-up.mjs'

const flags = process.argv.slice(2)

async function serve() {
  // In this process, so that there is no child to pass signals on to.
  process.argv.splice(2, 0, 'serve')
  await import('../out/main/cli.js')
}

async function openDesktop() {
  const obstacle = desktopObstacle({ platform: process.platform, env: process.env, uid: process.getuid?.() })
  return obstacle ? { obstacle } : runElectron(root, { flags })
}

if (process.env.npm_lifecycle_event === 'start') stopWithParent()
setUp()
if (flags.some((flag) => flag !== '--background' && flag !== '--self-test')) {
  await serve()
} else {
  const { obstacle, exitCode } = await openDesktop()
  if (!obstacle) {
    process.exitCode = exitCode
  } else if (flags.includes('--self-test')) {
    console.error(`The self-test did not pass (${obstacle}).`)
    process.exitCode = 1
  } else {
    console.log(`No desktop window (${obstacle}), so Turnback is served to your browser.`)
    await serve()
  }
}
