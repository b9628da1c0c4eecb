import fs from 'node:fs'
import { describe, expect, it, vi } from 'vitest'
import { forecastOf } from '../../contract/selection.ts'
import { startingTicks } from '../../contract/ticks.ts'
import { type Project, projectWith, refusal } from '../../testing/project.ts'

const dsh = {
  attached: () => [{ id: 'test', home: '/dsh', canBranch: true }],
  send: async (_instance, name) => (name === 'activity' ? { working: [] } : { title: 'branch', prompt: '' }),
}

async function turn(project: Project, session: string, number: number, script: string) {
  const started = await project.startTurn(session, number, { steps: true })
  await project.step(session, number, script)
  await project.endTurn(session, number)
  return started
}

/** What a dialog does when the user only presses its main button. */
const confirmAsShown = (project: Project, plan, more = {}) => project.apply(plan, { ...startingTicks(plan), ...more })
const rewind = (project: Project, session = 'a') => project.call('plans/rewind', { session, turn: 1 })
const planUndo = (project: Project, more = {}) => project.call('plans/undo', { workspace: project.root, ...more })
const labels = (plan) => Object.fromEntries(plan.items.map((item) => [item.path, item.labels.join()]))

describe('a dialog starts on keeping the work of others', () => {
  it('in a rewind, down to the lines of a shared file', async () => {
    const project = await projectWith('seq 9 > both')
    await turn(project, 'a', 1, 'sed -i s/1/one/ both; echo a > ours')
    await turn(project, 'b', 1, 'echo b > theirs')
    project.sh('sed -i s/9/nine/ both; echo h > hand')
    const plan = await rewind(project)
    expect(forecastOf(plan, startingTicks(plan)).warnings).toEqual([])
    await confirmAsShown(project, plan)
    expect(project.sh('ls; head -1 both; tail -1 both')).toBe('both\nhand\ntheirs\n1\nnine\n')
  })

  it('in a restore, as the asking session sees it, unless the paths were named', async () => {
    const project = await projectWith('mkdir d; echo 1 > a')
    const snapshot = await project.snap()
    await turn(project, 'a', 1, 'echo 2 > a; mkdir new; echo a > new/ours')
    await turn(project, 'b', 1, 'echo b > new/b3.t')
    const ask = (more = {}) =>
      project.call('plans/restore', { workspace: project.root, snapshot, viewer: 'a', ...more })
    expect(startingTicks(await ask({ paths: ['new/b3.t'] })).exclude).toEqual([])
    const plan = await ask()
    expect(labels(plan)).toMatchObject({ a: 'this-session', 'new/b3.t': 'other-session' })
    expect(await confirmAsShown(project, plan)).toMatchObject({ restored: ['a'], deleted: ['new/ours'], failed: [] })
  })

  it.each([true, false])('in the undo of a rewind (branched: %s), with no word of who asks', async (conversation) => {
    const project = await projectWith('', {}, dsh)
    await turn(project, 'a', 1, 'echo a > ours')
    await project.apply(await rewind(project), { conversation, instance: 'test' })
    await turn(project, 'b', 1, 'echo b > b3.t')
    const plan = await planUndo(project)
    expect(labels(plan)).toEqual({ 'b3.t': 'other-session', ours: 'turnback' })
    expect(plan.warnings).toEqual([{ kind: 'others-work' }])
    expect(await confirmAsShown(project, plan)).toMatchObject({ restored: ['ours'], deleted: [] })
  })

  it('while a request that names no selection still takes everything back', async () => {
    const project = await projectWith()
    await turn(project, 'a', 1, 'echo a > ours')
    project.sh('echo h > hand')
    expect((await project.apply(await rewind(project))).deleted).toEqual(['hand', 'ours'])
  })
})

it.each(['restore', 'rewind'])('a %s brings a deleted folder back whole, with no word of others', async (kind) => {
  const project = await projectWith('mkdir d; echo 1 > a; echo 1 > d/b')
  const [snapshot, tree] = [await project.snap(), project.tree()]
  await turn(project, 'a', 1, 'echo 2 > a')
  fs.rmSync(project.root, { recursive: true })
  const plan = await (kind === 'rewind' ? rewind(project) : project.plan(snapshot))
  expect([plan.warnings, forecastOf(plan, {}).warnings]).toEqual([[], []])
  await confirmAsShown(project, plan)
  expect(project.tree()).toEqual(tree)
})

describe('beside a background job', () => {
  async function startJob(project: Project, session: string) {
    await project.startTurn(session, 1, { steps: true })
    const job = { session, turn: 1, call: 'job', tool: 'bash', command: 'npm run dev' }
    await project.call('steps/start', { ...job, deadline: Date.now() + 60_000 })
    await project.call('steps/doubt', { ...job, doubt: 'background' })
  }

  it("a file made between turns starts unticked, and what the session's calls wrote does not", async () => {
    const project = await projectWith()
    await startJob(project, 'a')
    await project.step('a', 1, 'mkdir d; echo a > d/written', { tool: 'write', command: 'd/written' })
    await project.step('a', 1, 'echo a > by-shell')
    await project.endTurn('a', 1)
    project.sh('echo h > hand')
    const plan = await rewind(project)
    expect(labels(plan)).toMatchObject({ hand: 'uncertain', 'by-shell': 'this-session', 'd/written': 'this-session' })
    expect(plan.items.find(({ path }) => path === 'd/written').authors).toMatchObject([{ kind: 'session', step: 2 }])
    expect((await confirmAsShown(project, plan)).deleted).toEqual(['by-shell', 'd', 'd/written'])
  })

  it("a file tool's write is its session's own, even when the job is another's", async () => {
    const project = await projectWith()
    await startJob(project, 'b')
    await project.startTurn('a', 1, { steps: true })
    await project.step('a', 1, 'echo a > written; echo log > job.log', {
      tool: 'write',
      command: `${project.root}/written`,
    })
    await project.endTurn('a', 1)
    const revert = await project.call('plans/revert', { session: 'a', turn: 1 })
    expect(revert.items).toMatchObject([{ path: 'written', labels: ['this-session'] }])
    expect(revert.items[0].uncertain).toBeUndefined()
    expect((await confirmAsShown(project, await rewind(project))).deleted).toEqual(['written'])
  })
})

describe.each(['a session-only rewind', 'a revert'])('the undo of %s', (write) => {
  async function written() {
    const project = await projectWith('seq 9 > f')
    await turn(project, 'a', 1, 'sed -i s/1/one/ f; echo a > ours')
    if (write === 'a revert') await project.apply(await project.call('plans/revert', { session: 'a', turn: 1 }))
    else await project.apply(await rewind(project), { onlySession: true })
    return project
  }

  it('takes back only what it wrote', async () => {
    const project = await written()
    await turn(project, 'b', 1, 'echo b > theirs')
    project.sh('sed -i s/9/nine/ f')
    const plan = await planUndo(project)
    expect(forecastOf(plan, {}).warnings).toEqual([])
    expect(await project.apply(plan)).toMatchObject({ restored: ['f', 'ours'], deleted: [] })
    expect(project.sh('head -1 f; tail -1 f; cat theirs')).toBe('one\nnine\nb\n')
  })

  it('stops on a later edit of the same lines, until that is settled', async () => {
    const project = await written()
    project.sh('sed -i s/1/mine/ f')
    const plan = await planUndo(project)
    await expect(project.apply(plan)).rejects.toMatchObject(refusal('conflicts'))
    await project.apply(await planUndo(project, { settle: [{ ...plan.conflicts[0], choice: 'keep' }] }))
    expect(project.sh('head -1 f; cat ours')).toBe('mine\na\n')
  })
})

describe('undo never takes an older write for the latest', () => {
  async function restoredTwice() {
    const project = await projectWith('echo 1 | tee a b', {}, dsh)
    const snapshot = await project.snap()
    project.sh('echo 2 > a')
    const first = await project.restore(snapshot, ['a'])
    project.sh('echo weeks > a')
    return { project, snapshot, first }
  }

  it('when the latest rescue was deleted', async () => {
    const { project, snapshot, first } = await restoredTwice()
    project.sh('echo 2 > b')
    const { rescue } = await project.restore(snapshot, ['b'])
    await project.call('snapshots/delete', { workspace: project.root, snapshot: rescue })
    await project.cleanUp()
    const message = expect.stringMatching(/^The restore of \d{4}-.* cannot be undone/)
    await expect(planUndo(project)).rejects.toMatchObject(refusal('nothing-to-undo', { message }))
    expect((await planUndo(project, { restore: first.id })).undoes.id).toBe(first.id)
  })

  it.each([[['b']], [undefined]])('when the latest changed nothing (paths: %s)', async (paths) => {
    const { project, snapshot } = await restoredTwice()
    const idle = await project.apply(await project.plan(snapshot, paths), { exclude: ['a'] })
    project.sh('echo later > b')
    const plan = await planUndo(project)
    expect(plan).toMatchObject({ undoes: { id: idle.id }, items: [] })
  })

  it('when the latest moved only the conversation', async () => {
    const { project } = await restoredTwice()
    await turn(project, 's', 1, 'echo new > c')
    await project.apply(await rewind(project, 's'), { files: false, conversation: true, instance: 'test' })
    const plan = await planUndo(project)
    expect(plan).toMatchObject({ undoes: { kind: 'rewind' }, items: [] })
    expect(await project.apply(plan, { conversation: true })).toMatchObject({
      restored: [],
      deleted: [],
      open: { session: 's' },
    })
  })
})

it('warns of others only where they wrote the lines of the hunk', async () => {
  const project = await projectWith('seq 30 > f')
  const { before: snapshot } = await turn(project, 'a', 1, 'sed -i -e s/^9$/nine/ -e /^20$/d f')
  project.sh("sed -i -e '2a by hand' -e s/^28$/end/ f")
  const workspace = project.root
  const [change] = (await project.call('changes', { workspace, from: snapshot, to: 'now' })).changes
  const sides = { before: change.before.hash, after: change.after.hash }
  const whose = []
  for (const { before, after } of (await project.call('diff', sides)).hunks) {
    const hunk = { workspace, snapshot, path: 'f', ...sides, beforeBytes: before.bytes, afterBytes: after.bytes }
    const plan = await project.call('plans/hunk', hunk)
    whose.push(`${labels(plan).f} ${plan.warnings.length}`)
  }
  expect(whose).toEqual(['outside 1', 'this-session 0', 'this-session 0', 'outside 1'])
})

describe('a confirmed plan', () => {
  /** Its agent stays at work until `finish`, so the write waits. */
  async function waitingPlan() {
    let isWorking = true
    const send = async () => ({ working: isWorking ? [{ session: 's', folder: project.root }] : [] })
    const project = await projectWith('echo 1 > a', {}, { ...dsh, send })
    const snapshot = await project.snap()
    project.sh('echo 2 > a')
    return { project, snapshot, finish: () => (isWorking = false) }
  }

  it('can still be stopped after ten minutes and many newer previews', async ({ onTestFinished }) => {
    const { project, snapshot } = await waitingPlan()
    vi.useFakeTimers({ toFake: ['setTimeout'], shouldAdvanceTime: true })
    onTestFinished(() => void vi.useRealTimers())
    const plan = await project.plan(snapshot)
    const applying = project.apply(plan, { stopAgents: true }).catch((error) => error)
    for (let count = 0; count < 51; count++) await project.plan(snapshot)
    vi.advanceTimersByTime(11 * 60_000)
    await project.call('plans/stop', { plan: plan.id })
    expect(await applying).toMatchObject(refusal('cancelled'))
  })

  it('says that the agents were stopped when it then writes nothing', async () => {
    const { project, snapshot, finish } = await waitingPlan()
    const plan = await project.plan(snapshot)
    project.sh('echo 3 > a')
    finish()
    const message = expect.stringContaining('have already been stopped')
    await expect(project.apply(plan, { stopAgents: true })).rejects.toMatchObject(refusal('plan-stale', { message }))
  })

  it('is not said to have written nothing after a restart', async () => {
    const { project, snapshot, finish } = await waitingPlan()
    finish()
    const plan = await project.plan(snapshot)
    await project.apply(plan)
    await project.restart()
    await expect(project.apply(plan)).rejects.toMatchObject(refusal('plan-used'))
  })
})

it("undoes a session-only rewind over the branch's own conflicting work, with a warning", async () => {
  const project = await projectWith('echo 1 > f', {}, dsh)
  await turn(project, 'a', 1, 'echo 2 > f')
  const { open } = await project.apply(await rewind(project), {
    onlySession: true,
    conversation: true,
    instance: 'test',
  })
  await turn(project, open.session, 1, 'echo 3 > f')
  const plan = await planUndo(project)
  expect(forecastOf(plan, startingTicks(plan))).toMatchObject({ conflicts: [], warnings: [{ kind: 'edited-since' }] })
  await confirmAsShown(project, plan)
  expect(project.read('f')).toBe('2\n')
})
