import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { Differ } from './differ.ts'
import { MAX_PATCH_CHARS } from './limits.ts'
import { buildDiffWorker, createContents } from './testing/contents.ts'

/** Windows has no executable bit and fewer names, and git makes no links there. */
const isWindows = process.platform === 'win32'
const ABSENT = { kind: 'absent' }
const { file, ...contents } = createContents()
let scratch: string
let differ: Differ

beforeAll(async () => {
  scratch = fs.mkdtempSync(join(tmpdir(), 'turnback-patch-'))
  differ = new Differ(await buildDiffWorker(scratch), contents)
})
afterAll(async () => {
  await differ.close()
  fs.rmSync(scratch, { recursive: true })
})

const treeOf = (changes, side) =>
  Object.fromEntries(
    changes
      .filter((change) => change[side].kind === 'file' || change[side].kind === 'link')
      .map((change) => [(side === 'before' && change.renamedFrom) || change.path, change[side]]),
  )

function readTree(folder, prefix = '') {
  const states = fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const [disk, path] = [join(folder, entry.name), prefix + entry.name]
    if (entry.isDirectory()) return Object.entries(readTree(disk, `${path}/`))
    if (entry.isSymbolicLink()) return [[path, { kind: 'link', target: fs.readlinkSync(disk) }]]
    return [[path, file(fs.readFileSync(disk), fs.statSync(disk).mode & 0o100 ? 0o755 : 0o644)]]
  })
  return Object.fromEntries(states)
}

async function expectGitToApply(changes, { reverse = true } = {}) {
  const folder = fs.mkdtempSync(join(scratch, 'tree-'))
  for (const [path, state] of Object.entries(treeOf(changes, 'before'))) {
    const disk = join(folder, path)
    fs.mkdirSync(dirname(disk), { recursive: true })
    if (state.kind === 'link') fs.symlinkSync(state.target, disk)
    else fs.writeFileSync(disk, await contents.read(state.hash), { mode: state.mode })
  }
  const input = await differ.patch(changes)
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CEILING_DIRECTORIES: scratch }
  const apply = (...flags) => execFileSync('git', ['apply', ...flags], { cwd: folder, env, input, stdio: 'pipe' })
  apply()
  expect(readTree(folder)).toEqual(treeOf(changes, 'after'))
  if (!reverse) return
  apply('--reverse')
  expect(readTree(folder)).toEqual(treeOf(changes, 'before'))
}

it('is applied by git, whatever the names, modes and contents', async () => {
  const piece = fc.constantFrom('a\n', 'b\n', 'c\n', '\n', 'x\r\n', '-- y\n', '\\ z\n', '你好', '\ufeff', 'tail')
  const text = fc.array(piece, { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(''))
  const content = fc.oneof(text, text, fc.uint8Array({ maxLength: 200, size: 'max' }), fc.constantFrom('', 'same\n'))
  const regular = fc
    .tuple(content, fc.constantFrom(0o644, isWindows ? 0o644 : 0o755))
    .map(([bytes, mode]) => file(bytes, mode))
  const link = fc.constantFrom('a', '../b c', '目标').map((target) => ({ kind: 'link', target }))
  const state = fc.oneof(regular, regular, regular, isWindows ? regular : link, fc.constant(ABSENT))
  const name = fc.constantFrom(
    'a.txt',
    'with space',
    'deep/er/f',
    '文件',
    'x b/y',
    ...(isWindows ? [] : ['q"uo\\te', 'tab\tnew\nline\x01', 'end ']),
  )
  const change = fc.tuple(name, fc.option(name, { freq: 2 }), state, state)
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 6 }), async (list) => {
      const changes = list
        .map(([path, from, before, after], at) => ({
          path: `${at}${path}`,
          before,
          after,
          ...(from && before.kind === after.kind && { renamedFrom: `old${at}${from}` }),
        }))
        .filter(({ before, after, renamedFrom }) =>
          renamedFrom ? before !== ABSENT : JSON.stringify(before) !== JSON.stringify(after),
        )
      fc.pre(changes.length > 0)
      await expectGitToApply(changes)
    }),
    { seed: 7, numRuns: 150 },
  )
})

it('is applied by git where a file and a folder swap places', async () => {
  const folder = { kind: 'folder', mode: 0o755 }
  await expectGitToApply([
    { path: 'a', before: file('was a file\n'), after: folder },
    { path: 'a/inner', before: ABSENT, after: file('inner\n') },
    { path: 'b', before: folder, after: file('now a file\n') },
    { path: 'b/inner', before: file('gone\n'), after: ABSENT },
  ])
})

it('is written as git writes it', async () => {
  const change = { path: 'a.txt', before: file('1\n2\n3\n4\n5\n'), after: file('1\n2\n3\n4\nfive') }
  expect((await differ.patch([change])).replace(/([0-9a-f]{7})[0-9a-f]{33}/g, 'ID')).toBe(
    'diff --git a/a.txt b/a.txt\nindex ID..ID 100644\n--- a/a.txt\n+++ b/a.txt\n' +
      '@@ -2,4 +2,4 @@\n 2\n 3\n 4\n-5\n+five\n\\ No newline at end of file\n',
  )
})

it('names what it cannot hold, in a way that git skips', async () => {
  const omitted = [
    { path: 'big\ndiff --git', before: { kind: 'unknown', reason: 'too-large' }, after: ABSENT },
    { path: 'empty', before: ABSENT, after: { kind: 'folder', mode: 0o755 } },
  ]
  const others = [
    { path: '/etc/motd', before: ABSENT, after: file('x') },
    { path: 'key', before: file('k', 0o644), after: file('k', 0o600) },
  ]
  expect((await differ.patch([...omitted, ...others])).split('\n')).toEqual([
    '# Not in this patch (unprotected): "big\\ndiff --git"',
    '# Not in this patch (a folder): empty',
    '# Not in this patch (outside the workspace): /etc/motd',
    '# Not in this patch (permissions only): key',
    '',
  ])
  await expectGitToApply([...omitted, { path: 'a', before: ABSENT, after: file('a\n') }])
})

it('refuses content past its limit before reading it, but not a rename of such content', async () => {
  const huge = { kind: 'file', hash: 'never stored', size: MAX_PATCH_CHARS + 1, mode: 0o644 }
  await expect(differ.patch([{ path: 'a', before: ABSENT, after: huge }])).rejects.toMatchObject({
    refusal: { code: 'too-large', paths: ['a'] },
  })
  expect(await differ.patch([{ path: 'b', renamedFrom: 'a', before: huge, after: huge }])).toContain('rename to b\n')
})
