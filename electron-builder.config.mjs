// What `npm run package` makes. Each system packages for itself, since sqlite3's binary is the one installed there.
import { readFileSync } from 'node:fs'

const plugin = JSON.parse(readFileSync(new URL('plugin/package.json', import.meta.url), 'utf8'))
const appId = 'org.turnback.Turnback'

export default {
  appId,
  productName: 'Turnback',
  copyright: 'Turnback is under the MIT licence',
  artifactName: '${productName}-${version}-${os}-${arch}.${ext}',
  // Electron takes its own name, and on Linux the identity of its windows, from the manifest.
  extraMetadata: { productName: 'Turnback', desktopName: `${appId}.desktop` },

  // Real files serve the workers, the command and SQLite as they do in a clone. An archive would need all unpacked.
  asar: false,
  files: [
    'out/**',
    'LICENSE',
    '!node_modules/sqlite3/{deps,src}/**',
    // A set of its own, because the main one drops declaration files.
    { from: 'plugin', to: 'plugin', filter: ['package.json', ...plugin.files] },
  ],
  // sqlite3 uses Node-API, so the binary for Node also fits Electron.
  npmRebuild: false,
  // The plugin starts the app with ELECTRON_RUN_AS_NODE.
  electronFuses: { runAsNode: true },
  publish: null,

  win: { target: 'nsis', icon: 'build/icon.png' },
  mac: {
    target: 'dmg',
    icon: 'build/icon-mac.png',
    category: 'public.app-category.developer-tools',
    // Apple silicon runs nothing without a signature, and an ad hoc one needs no certificate.
    identity: '-',
    hardenedRuntime: false,
  },
  linux: { target: 'AppImage', icon: 'build/icon.png', category: 'Development', syncDesktopName: true },
  // The default runtime needs libfuse2, and its menu entry turns the sandbox off.
  toolsets: { appimage: '1.0.3' },
}
