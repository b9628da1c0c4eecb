// `npm start`. Arguments, as in `npm start -- --port 8080`, choose the browser and go to `turnback serve`.
import { desktopObstacle, runElectron } from './electron.mjs'
import { root, setUp } from './set-up.mjs'

async function serve() {
  // In this process, so that there is no child to pass signals on to.
  process.argv.splice(2, 0, 'serve')
  await import('../out/main/cli.js')
}

async function openDesktop() {
  const obstacle = desktopObstacle({ platform: process.platform, env: process.env, uid: process.getuid?.() })
  return obstacle ? { obstacle } : runElectron(root)
}

setUp()
if (process.argv.length > 2) {
  await serve()
} else {
  const { obstacle, exitCode } = await openDesktop()
  if (obstacle) {
    console.log(`No desktop window (${obstacle}), so Turnback is served to your browser.`)
    await serve()
  } else {
    process.exitCode = exitCode
  }
}
