// npm runs this after `npm install` in a clone, for `npm pack`, and to install from a git URL.
import { setUp } from './set-up.mjs'

const { env } = process
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global'
/** npm sets this while it works in its temporary clone of a git URL. */
const isFromGit = env._PACOTE_NO_PREPARE_ !== undefined

// npm would report success, and leave a link to that clone, which it then deletes.
if (isGlobal && isFromGit && env.npm_config_install_links !== 'true') {
  console.error('To install Turnback globally from a git URL, add a flag: npm install --global --install-links URL')
  process.exit(1)
}
setUp()
