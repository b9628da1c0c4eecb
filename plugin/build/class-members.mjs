// Works out which members of the plugin's own classes the minifier may rename.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { parseSync, Visitor } from 'vite'

const SOURCE = /\/(plugin\/(host|client)|src-main\/contract)\//
const PLATFORM = /\/lib\.[\w.]+\.d\.ts$|\/@types\/(node|react|react-dom)\//

/**
 * The minifier renames a name wherever it occurs, so a name qualifies only if nothing but a class declares it. The
 * type checker sees to it that every name read from DSH, JSON or the platform is declared somewhere else.
 * `sources` maps file names to code; `platform` is the text of the platform's declarations.
 */
export function namesOnlyInClasses(sources, platform) {
  const members = new Set()
  const others = new Set(platform.replace(/\/\*[^]*?\*\//g, '').match(/\w+/g))
  const member = ({ key }) => key.type === 'Identifier' && members.add(key.name)
  const other = ({ key }) => others.add(key.name)
  const visitor = new Visitor({
    MethodDefinition: member,
    PropertyDefinition: member,
    TSMethodSignature: other,
    TSPropertySignature: other,
    ObjectExpression: ({ properties }) => properties.filter(({ key }) => key).forEach(other),
    JSXAttribute: ({ name }) => others.add(name.name),
    Literal: ({ value }) => others.add(value),
  })
  for (const [file, code] of sources) visitor.visit(parseSync(file, code).program)
  return [...members].filter((name) => !others.has(name))
}

export function renamableMembers(project) {
  const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc')
  const listing = execFileSync(process.execPath, [tsc, '--project', project, '--listFilesOnly'], { encoding: 'utf8' })
  const files = listing.split(/\r?\n/)
  const read = (file) => readFileSync(file, 'utf8')
  return namesOnlyInClasses(
    files.filter((file) => SOURCE.test(file)).map((file) => [file, read(file)]),
    files
      .filter((file) => PLATFORM.test(file))
      .map(read)
      .join('\n'),
  )
}
