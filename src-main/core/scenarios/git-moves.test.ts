import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { wordGitMoves } from '../../contract/words/git-moves.ts'
import { type Project, projectWith } from '../../testing/project.ts'

const MAIN = 'git init -qb first ../outside; git -C ../outside commit -q --allow-empty -m first'
const AROUND = `printf '/data\\n/outside\\n' > ../.gitignore; echo other > ../a`
const LAYOUTS = {
  'a repository': 'git init -qb main .',
  'a worktree': `${MAIN}; git -C ../outside worktree add -qb main "$PWD"`,
  'a sub-folder': `git init -qb main ..; ${AROUND}`,
  'a sub-folder of a worktree': `${MAIN}; git -C ../outside worktree add -qb main ../new; mv ../new/.git ..; git worktree repair; ${AROUND}`,
}

/** `work` changes `a`, adds `src/new`, renames `old` and deletes `src/gone`. `main` has since changed `b`. */
const history = (
  init = LAYOUTS['a repository'],
) => `${init}; mkdir src; for f in a b c old src/gone; do seq -f "$f %g" 20 > $f; done
  for n in {1..30}; do echo $n > src/$n; done; git add -A; git commit -qm start
  git switch -qc work; echo work >> a; echo new > src/new; git mv old renamed; git rm -q src/gone; git add -A; git commit -qm feature
  git switch -q main; echo main >> b; git commit -qam fix`
const WORK = ['a', 'renamed', 'src/gone', 'src/new']

const rowsOf = async ({ call, root }: Project) => (await call('timeline', { workspace: root })).rows

async function describeSpan({ call, root }: Project, { span, git = [] }) {
  const { changes } = await call('changes', { workspace: root, ...span })
  const paths = (isGits) => changes.flatMap(({ path, byGit }) => (Boolean(byGit) === isGits ? path : []))
  return [wordGitMoves('en', git).replace(/\b[0-9a-f]{7}\b/g, 'ID'), paths(true), paths(false)]
}

/** Git logs whole seconds. */
const nextSecond = () => sleep(1020 - (Date.now() % 1000))

/** The one row for what `script` does between two turns. */
async function between(project: Project, script: string, pause = async () => {}) {
  await project.startTurn('s', 1)
  await project.endTurn('s', 1)
  await pause()
  project.sh(script)
  await project.startTurn('s', 2)
  const rows = await rowsOf(project)
  expect(rows.map(({ kind, git }) => [kind, git !== undefined])).toEqual([
    ['turn', false],
    ['between', true],
    ['turn', false],
  ])
  expect(project.errors).toEqual([])
  return rows[1]
}

describe.each([
  ['a repository', undefined],
  ['a sub-folder of a worktree', nextSecond],
])('between turns, in %s', (layout, pause) => {
  it.each([
    ['git switch -q work', 'Switched to work', ['a', 'b', ...WORK.slice(1)], []],
    ['git switch -qc 想法', 'Switched to 想法', [], []],
    ['git commit -q --allow-empty -m "fix(ui): a (b): c"; git stash -q', 'Committed “fix(ui): a (b): c”', [], []],
    ['git pull -q --no-rebase --no-edit . work', 'Pulled up to ID', WORK, []],
    ['git pull -q --rebase . work', 'Pulled up to ID', WORK, []],
    ['git rebase -q work', 'Rebased onto work', WORK, []],
    ['git reset -q --hard HEAD~', 'Reset to HEAD~', ['b'], []],
    ['git merge -q --no-edit work; echo mine | tee -a a c; chmod +x b', 'Merged work', WORK.slice(1), ['a', 'b', 'c']],
    ['echo mine >> c; git commit -qam mine; git rebase -q work', 'Committed “mine” → Rebased onto work', WORK, ['c']],
    ['git merge -q --no-commit work; echo mine >> a; git commit -qam join', 'Committed “join”', WORK.slice(1), ['a']],
    [
      'git switch -qc x; echo mine >> c; git commit -qam x; git switch -q main; git merge -q x',
      'Switched to x → Committed “x” → Switched to main → Merged x',
      [],
      ['c'],
    ],
  ])('%s', async (script, ...expected) => {
    const project = await projectWith(history(LAYOUTS[layout]))
    expect(await describeSpan(project, await between(project, script, pause))).toEqual(expected)
  })
})

describe('between turns', () => {
  it.each([
    ['packed objects', `${history()}; git gc -q`],
    [
      'deltas by id, in SHA-256',
      `${history('git init -qb main --object-format=sha256 .')}; git -c repack.useDeltaBaseOffset=false gc -q`,
    ],
    ['a worktree', history(LAYOUTS['a worktree'])],
    ['a sub-folder', history(LAYOUTS['a sub-folder'])],
    ["a worktree's packed objects", `${history(LAYOUTS['a worktree'])}; git gc -q`],
    ["a sub-folder's packed objects", `${history(LAYOUTS['a sub-folder'])}; git gc -q`],
    ['CRLF checkouts', `${history()}; git config core.autocrlf true; git rm -qr .; git reset -q --hard`],
  ])('counts git apart from an edit, with %s', async (_, setUp) => {
    const project = await projectWith(setUp)
    const row = await between(project, 'git merge -q --no-edit work; echo mine >> c')
    expect(await describeSpan(project, row)).toEqual(['Merged work', WORK, ['c']])
    const { totals } = await project.call('timeline/totals', { workspace: project.root, spans: [row.span] })
    expect(totals[0].files - totals[0].git.files).toBe(1)
    expect(totals[0].added - totals[0].git.added).toBe(1)
  })

  it('follows a repository inside the workspace', async () => {
    const project = await projectWith(`mkdir app; cd app; ${history()}`)
    const row = await between(project, 'git -C app reset -q --hard HEAD~; echo mine > b')
    expect(await describeSpan(project, row)).toEqual(['app: Reset to HEAD~', ['app/b'], ['b']])
  })

  it.each([
    ['no copy', { maxGitBytes: 0 }, '', 'Git moved to commit ID'],
    ['wrecked objects', {}, '; git gc -q; chmod -R u+w .git; truncate -s 40 .git/objects/pack/*.pack', 'Merged work'],
  ])('puts no file down to git with %s', async (_, settings, more, words) => {
    const project = await projectWith(history(), settings)
    const row = await between(project, `git merge -q --no-edit work${more}`)
    expect(await describeSpan(project, row)).toEqual([words, [], WORK])
    const { totals } = await project.call('timeline/totals', { workspace: project.root, spans: [row.span] })
    expect(totals[0].git).toBeUndefined()
  })
})

describe('with a repository outside the workspace', () => {
  const LOG = '../outside/.git/worktrees/*/logs/HEAD'
  const PACK = '../outside/.git/objects/pack/*.pack'
  const replace = (file, make) => `f=$(echo ${file}); rm -f "$f"; ${make} "$f"`
  const MERGED = ['Merged work', WORK, []]
  const UNTOLD = ['Git moved to commit ID', [], WORK]
  const gitFiles = async ({ call, root }, { span }) =>
    (await call('timeline/totals', { workspace: root, spans: [span] })).totals[0].git?.files

  async function merged() {
    const project = await projectWith(`${history(LAYOUTS['a worktree'])}; git gc -q`)
    await between(project, 'git merge -q --no-edit work')
    return { project, row: async () => (await rowsOf(project))[1] }
  }

  it('answers by what the repository holds now, and only reads it', async () => {
    const { project, row } = await merged()
    const listing = () => project.sh(`find ../outside -printf '%p %T@ %s\\n'`)
    const before = listing()
    expect(await gitFiles(project, await row())).toBe(4)
    expect(listing()).toBe(before)
    project.sh('mv ../outside ../away')
    expect(await describeSpan(project, await row())).toEqual(UNTOLD)
    expect(await gitFiles(project, await row())).toBeUndefined()

    await project.restart()
    project.sh('mv ../away ../outside; mv ../outside/.git/objects ../away')
    expect(await describeSpan(project, await row())).toEqual(['Merged work', [], WORK])
    expect(await gitFiles(project, await row())).toBeUndefined()
    project.sh('mv ../away ../outside/.git/objects')
    expect(await describeSpan(project, await row())).toEqual(MERGED)
    expect(await gitFiles(project, await row())).toBe(4)
  })

  it.each([
    ['an expired reflog', 'git reflog expire --expire=now --all', UNTOLD],
    ['a pipe for a reflog', replace(LOG, 'mkfifo'), UNTOLD],
    ['a link for a reflog', `cp ${LOG} ../log; ${replace(LOG, 'ln -s "$PWD/../log"')}`, UNTOLD],
    ['a reflog of 8 GiB', `cp ${LOG} ../log; truncate -s 8G ${LOG}; (echo; cat ../log) >> ${LOG}`, MERGED],
    ['a pipe for a pack', replace(PACK, 'mkfifo'), ['Merged work', [], WORK]],
    ['a pipe for .git', replace('.git', 'mkfifo'), UNTOLD],
    ['a .git of 1 GiB', 'truncate -s 1G .git', UNTOLD],
    [
      'an endless commondir',
      replace('../outside/.git/worktrees/*/commondir', 'ln -s /dev/zero'),
      ['Merged work', [], WORK],
    ],
    [
      'a .git that names another repository',
      `git init -q ../other; git -C ../other commit -q --allow-empty -m private; echo gitdir: ../other/.git > .git`,
      UNTOLD,
    ],
  ])('copes with %s', async (_, script, expected) => {
    const { project, row } = await merged()
    project.sh(script)
    expect(await describeSpan(project, await row())).toEqual(expected)
  })

  it('gives a new branch to its own row, though no file or commit changed', async () => {
    const project = await projectWith(history(LAYOUTS['a sub-folder']))
    await project.snap()
    await nextSecond()
    for (const script of ['git switch -qc idea', 'echo mine >> c']) {
      project.sh(script)
      await project.snap()
    }
    const [edit, branch] = await rowsOf(project)
    expect(await describeSpan(project, branch)).toEqual(['Switched to idea', [], []])
    expect([edit.git, await gitFiles(project, edit)]).toEqual([undefined, undefined])
  })

  it.each([
    'echo ref: refs/../../key > HEAD',
    'ln -sf ../key HEAD',
    'ln -s ../.. refs/up; echo ref: refs/up/key > HEAD',
  ])('takes no other file for a commit after %s', async (script) => {
    const project = await projectWith(history(LAYOUTS['a worktree']))
    await project.snap()
    project.sh(
      `echo gitdir: ../made-up > .git; echo ${'5e'.repeat(32)} > ../key; mkdir -p ../made-up/refs; cd ../made-up; ${script}`,
    )
    await project.snap()
    expect((await rowsOf(project)).map(({ git }) => git)).toEqual([undefined, undefined])
  })

  it('hides a forgotten text in a subject', async () => {
    const project = await projectWith(history(LAYOUTS['a worktree']))
    await between(project, 'git commit -q --allow-empty -m "use sk-4f9Qz7LmX2"')
    await project.call('forget/text/apply', { text: 'sk-4f9Qz7LmX2' })
    expect((await rowsOf(project))[1].git[0].name).toBe('use [forgotten]')
  })
})

it.each(['a repository', 'a worktree'])('finds the step of a turn in which git moved, in %s', async (layout) => {
  const project = await projectWith(history(LAYOUTS[layout]))
  await project.startTurn('s', 1, { steps: true })
  for (const script of ['git merge -q --no-edit work', 'echo agent >> c', 'git commit -qam agent'])
    await project.step('s', 1, script)
  await project.endTurn('s', 1)
  const [row, ...others] = await rowsOf(project)
  expect(others).toEqual([])
  expect(await describeSpan(project, row)).toEqual(['Merged work → Committed “agent”', WORK, ['c']])
  const { steps } = await project.call('steps/list', { session: 's', turn: 1 })
  expect(await describeSpan(project, steps[0])).toEqual(['', WORK, []])
})

it('keeps each row its own moves after the reflog expires, and loses a forgotten subject', async () => {
  const project = await projectWith(history())
  const commit = (subject) => `git commit -q --allow-empty -m ${subject}`
  for (const script of [
    '',
    commit('one'),
    commit('two'),
    `git reflog expire --expire=now --all; ${commit('three')}`,
    commit('sk-4f9Qz7LmX2'),
  ]) {
    project.sh(script)
    await project.snap()
  }
  const names = async () =>
    (await rowsOf(project)).map(({ git = [] }) => git.map(({ kind, name }) => name || kind).join())
  expect(await names()).toEqual(['sk-4f9Qz7LmX2', 'three', 'two', 'one', ''])
  await project.call('forget/text/apply', { text: 'sk-4f9Qz7LmX2' })
  expect(await names()).toEqual(['moved', 'three', 'two', 'one', ''])
})
