// DSH links to the folder it installs a plugin from, and does not boot once that folder is gone.
// So it is given a copy in its own home, which outlives moving or deleting the app.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'

export const pluginCopyIn = (dshHome: string): string => join(dshHome, 'turnback', 'plugin')

export function copyPlugin(pluginFolder: string, dshHome: string): void {
  const copy = pluginCopyIn(dshHome)
  const built = readdirSync(join(pluginFolder, 'dist')).map((name) => join('dist', name))
  mkdirSync(join(copy, 'dist'), { recursive: true })
  for (const file of [...built, 'cordis.patch.yml', 'package.json']) {
    const content = readFileSync(join(pluginFolder, file))
    const target = join(copy, file)
    // A running DSH watches these files, so identical ones are left untouched.
    if (!existsSync(target) || !content.equals(readFileSync(target))) writeFileAtomic.sync(target, content)
  }
}

export function updatePluginCopy(pluginFolder: string, dshHome: string): void {
  if (existsSync(pluginCopyIn(dshHome))) copyPlugin(pluginFolder, dshHome)
}

export const removePluginCopy = (dshHome: string): void =>
  rmSync(pluginCopyIn(dshHome), { recursive: true, force: true })
