import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { PLAN_WORDS } from '../../contract/words/plan.ts'
import { runSqlAndDie } from '../../testing/databases.ts'
import { COMMIT, projectWith } from '../../testing/project.ts'
import { describePlan, describeResult } from './plan-report.ts'

const planOf = (project, snapshot) => project.call('plans/restore', { workspace: project.root, snapshot, offers: true })
const many = (folder, count) =>
  `mkdir -p ${folder}; for i in $(seq ${count}); do echo ${folder} $i > ${folder}/$i; done`
function makeDatabase(project) {
  project.sh('mkdir db')
  return runSqlAndDie(join(project.root, 'db/dev.db'), 'PRAGMA journal_mode = WAL; CREATE TABLE t (a)')
}

it('names losses first, lists data apart, and gives a repository, a database and a crowd one line each', async () => {
  const project = await projectWith(
    `printf 'big/\\nuploads/\\ndb/\\nnode_modules/\\n' > .gitignore; echo 1 > package-lock.json; ${COMMIT}
     ${many('uploads/2024', 12)}; ${many('big', 60)}; ${many('node_modules', 1)}`,
    { maxIgnoredPaths: 50 },
  )
  await makeDatabase(project)
  const before = await project.snap()
  project.sh('git clean -qfdx; rm -rf .git; echo 2 > package-lock.json')
  const plan = await planOf(project, before)
  const loss = 'big/ (over the budget of 1 GiB or 50 paths) is gone, and was not protected.'
  expect(describePlan(plan, {})).toEqual([
    loss,
    '  restore  .git (Git repository)',
    '  restore  package-lock.json',
    'Ignored data:',
    '  restore  db/',
    '  restore  db/dev.db (database with its logs)',
    '  restore  uploads/ (12 files)',
    'Not stored, so left out: node_modules.',
    '1 to restore, 0 to delete, Git repository to bring back, 13 ignored files to restore, 1 unchanged.',
  ])
  expect(describeResult({ ...(await project.apply(plan)), warnings: [] })).toEqual([
    loss,
    'Not stored, so left out: node_modules.',
    '1 restored, 0 deleted, Git repository brought back, 13 ignored files restored.',
    expect.stringMatching(/^What was there is in snapshot/),
    'package-lock.json has changed. To bring the dependencies back in line, run this: npm ci',
  ])
})

it('says why data is left: it is new, held open, a server’s, or perhaps the last copy', async () => {
  const project = await projectWith(
    `printf 'uploads/\\ndb/\\npg/\\n*.bin\\n' > .gitignore; ${COMMIT}
     mkdir pg; echo 16 > pg/PG_VERSION; echo 1 > pg/table; head -c 3000000 /dev/zero > model.bin`,
    { maxFileBytes: 2 << 20 },
  )
  await makeDatabase(project)
  const before = await project.snap()
  project.sh(
    `${many('uploads', 11)}; echo 2 > pg/table; echo 3 > pg/more; mv model.bin moved.bin; echo x >> db/dev.db-wal`,
  )
  const holder = spawn('bash', ['--norc', '-c', 'exec 3>>db/dev.db; echo ready; read'], { cwd: project.root })
  onTestFinished(() => void holder.kill())
  await once(holder.stdout, 'data')
  expect(describePlan(await planOf(project, before), {}).slice(0, 7)).toEqual([
    'model.bin (2.9 MiB, over the size limit) is gone, and was not protected.',
    'Not restored:',
    `  db/dev.db (open in the program bash (${holder.pid}))`,
    '  moved.bin (it may be the only copy of something that was moved and not stored)',
    '  pg (stop the server first)',
    '  uploads/ (11 paths, new ignored data)',
    'Ignored data and databases that are left by default are restored with --include PATH.',
  ])
})

it('names what a reverted span lost', async () => {
  const script = `printf 'big/\\nhalf/\\n*.bin\\n' > .gitignore; ${COMMIT}; ${many('big', 9)}; ${many('half', 9)}`
  const project = await projectWith(`${script}; head -c 3000000 /dev/zero > model.bin`, {
    maxIgnoredPaths: 5,
    maxFileBytes: 2 << 20,
  })
  const from = await project.snap()
  project.sh('rm -r big half/1 model.bin')
  const plan = await project.call('plans/revert', { workspace: project.root, from, to: await project.snap() })
  expect(describePlan(plan, {}).slice(0, -1)).toEqual([
    expect.stringMatching(/^big\/ \(over the budget.* is gone/),
    expect.stringMatching(/^half\/ \(over the budget.* has lost files/),
    expect.stringMatching(/^model\.bin .* is gone/),
  ])
})

it('counts an ignored file once, without the folder that comes back with it', async () => {
  const project = await projectWith(`echo '*.db' > .gitignore; mkdir data; seq 400000 > data/shop.db`)
  const before = await project.snap()
  project.sh('rm -r data')
  const plan = await planOf(project, before)
  expect(describePlan(plan, {})).toContain('1 ignored file to restore, 1 unchanged.')
  const result = await project.apply(plan)
  expect(result.restored).toEqual(['data', 'data/shop.db'])
  expect(describeResult({ ...result, warnings: [] })[0]).toBe('1 ignored file restored.')
})

it.each([
  ['takes back the restore of', 'restore', '那次恢复', 'plans/rewind', () => ({ session: 's', turn: 1 })],
  ['takes back the revert of', 'revert', '那次撤回', 'plans/revert', (span) => span],
  [
    'brings back the change that was dropped at',
    'dropped change',
    '丢弃的那处改动',
    'plans/hunk',
    async (span, { call }) => {
      const [{ before, after }] = (await call('changes', span)).changes
      const file = { workspace: span.workspace, path: 'a', before: before.hash, after: after.hash }
      const [hunk] = (await call('diff', file)).hunks
      return { ...file, snapshot: span.from, beforeBytes: hunk.before.bytes, afterBytes: hunk.after.bytes }
    },
  ],
] as const)('says that an undo %s a time', async (phrase, noun, chinese, route, request) => {
  const project = await projectWith('echo 1 > a')
  const from = await project.snap()
  await project.startTurn('s', 1)
  project.sh('echo 2 > a')
  await project.endTurn('s', 1)
  const workspace = project.root
  await project.apply(await project.call(route, await request({ workspace, from, to: await project.snap() }, project)))
  const { rescues } = await project.call('sessions/snapshots', { session: 's' })
  expect(rescues).toMatchObject([{ write: noun === 'revert' ? 'revert' : 'restore' }])
  const plan = await project.call('plans/undo', { workspace })
  expect(describePlan(plan, {})[0]).toContain(`This ${phrase} `)
  expect(PLAN_WORDS.zh.undoes(plan.undoes!, '')).toContain(chinese)
  const result = { ...(await project.apply(plan)), undoes: plan.undoes, warnings: [] }
  expect(describeResult(result)[0]).toContain(`Undo of the ${noun} of `)
})
