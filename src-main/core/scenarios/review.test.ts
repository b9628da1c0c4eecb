import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { projectWith, refusal } from '../../testing/project.ts'

const read = (project, scope = {}) => project.call('review/read', { workspace: project.root, ...scope })
const listed = async (project, scope = {}) =>
  (await read(project, scope)).changes.map(({ path, isViewed }) => (isViewed ? `${path} viewed` : path))
const done = (project, { shown }) => project.call('review/done', { workspace: project.root, shown })
const view = (project, changes, viewed = true) =>
  project.call('review/mark', { workspace: project.root, marks: changes.map(({ mark }) => mark), viewed })

async function turn(project, session, number, work) {
  await project.startTurn(session, number)
  if (typeof work === 'string') project.sh(work)
  else project.write(work)
  await project.endTurn(session, number)
}

/** What the window sends for each hunk of a file in the review. */
async function hunksOf(project, path, { encoding, beforeEncoding, ...scope } = {}) {
  const { span, changes } = await read(project, scope)
  const change = changes.find((each) => each.path === path)
  const sides = { before: change.before.hash ?? null, after: change.after.hash ?? null, encoding }
  const { hunks } = await project.call('diff', { ...sides, beforeEncoding })
  const file = { workspace: project.root, snapshot: span.from, path, renamedFrom: change.renamedFrom, ...sides }
  return hunks.map(({ before, after }) => ({ ...file, beforeBytes: before.bytes, afterBytes: after.bytes }))
}

const creditsOf = async (project, ...files) =>
  (await project.call('review/authors', { files })).files.map(({ hunks }) => hunks)

async function applyUnasked(project, plan) {
  expect(plan.isRoutine).toBe(true)
  const result = await project.apply(plan)
  expect(result.outcome).toBe('done')
  return async () =>
    applyUnasked(project, await project.call('plans/undo', { workspace: project.root, restore: result.id }))
}
const drop = async (project, request) => applyUnasked(project, await project.call('plans/hunk', request))
const lines = (before, after) => ({ before, after })

describe('the starting point', () => {
  it('moves to what was shown, and not past what came unseen', async () => {
    const project = await projectWith('echo 0 > a')
    await turn(project, 's', 1, 'echo 1 > a; echo 1 > b')
    project.sh('echo hand > c')
    const seen = await read(project)
    expect(seen.start.kind).toBe('oldest')
    await turn(project, 's', 2, 'echo 2 > b; echo 2 > d')
    const { rows } = await project.call('timeline', { workspace: project.root })
    await done(project, seen)
    await project.restart()
    const next = await read(project)
    expect(next.start.kind).toBe('review')
    expect(next.changes.map(({ path, status }) => `${status} ${path}`)).toEqual(['modified b', 'added d'])
    expect((await project.call('timeline', { workspace: project.root })).rows).toEqual(rows)
    await done(project, next)
    await done(project, seen)
    expect(await listed(project)).toEqual([])
  })

  it("may move from a turn's or session's review only if that leaves out nothing new", async () => {
    const project = await projectWith('echo 0 > a; echo 0 > b')
    const mayMove = async (turn) => (await read(project, { session: 's', turn })).hasAllNew
    await turn(project, 's', 1, 'echo 1 > a')
    expect(await mayMove(1)).toBe(true)
    await turn(project, 's', 2, 'echo 2 > a')
    expect([await mayMove(1), await mayMove(2), await mayMove(undefined)]).toEqual([false, false, true])
    await done(project, await read(project, { session: 's' }))
    expect(await listed(project)).toEqual([])

    await turn(project, 's', 3, 'echo 3 > c')
    expect([await mayMove(3), await mayMove(undefined)]).toEqual([true, true])
    project.sh('echo hand > b')
    expect([await mayMove(3), await mayMove(undefined)]).toEqual([false, false])
    await done(project, await read(project))

    // From the session's start this is no change, though it is one since the last review.
    await turn(project, 's', 4, 'echo 0 > a')
    expect([await mayMove(4), await mayMove(undefined)]).toEqual([true, false])
  })

  it('stays where a session took out lines that were reviewed, which its own diff cannot show', async () => {
    const project = await projectWith('echo start > a')
    await turn(project, 's', 1, { a: 'start\ncheck\n' })
    await done(project, await read(project))
    await turn(project, 's', 2, { a: 'other\nstart\n' })
    expect((await read(project, { session: 's' })).hasAllNew).toBe(false)
    expect((await read(project, { session: 's', turn: 2 })).hasAllNew).toBe(true)
  })

  it('outlasts clean-up, which may take a state that was only shown', async () => {
    const project = await projectWith('echo 0 > a', { maxSnapshotsPerSession: 1 })
    await turn(project, 's', 1, 'echo reviewed > a')
    await done(project, await read(project))
    project.sh('echo passing > a')
    const seen = await read(project)
    for (const number of [2, 3, 4, 5]) await turn(project, 's', number, `echo ${number} > a`)
    expect((await project.cleanUp()).removedSnapshots).toBeGreaterThan(0)
    await expect(done(project, { shown: seen.shown + 1000 })).rejects.toMatchObject(refusal('plan-stale'))
    await drop(project, (await hunksOf(project, 'a'))[0])
    expect(project.read('a')).toBe('reviewed\n')
  })
})

it('gives only its first files when asked to, and says that there are more', async () => {
  const project = await projectWith()
  await turn(project, 's', 1, 'echo 1 > a; echo 2 > b; echo 3 > c')
  const { changes } = await read(project)
  expect(await read(project, { limit: 2 })).toMatchObject({ changes: changes.slice(0, 2), isPartial: true })
  expect(await read(project, { limit: 3 })).not.toHaveProperty('isPartial')
})

it('compares small files in one request, and a large one only by itself', async () => {
  const project = await projectWith('echo 0 > a; echo 0 > b')
  await turn(project, 's', 1, 'echo 1 > a; rm b; seq 40000 > large')
  const [a, b, large] = (await read(project)).changes.map(({ before, after }) => ({
    before: before.hash ?? null,
    after: after.hash ?? null,
  }))
  for (const pairs of [[a, b], [large]]) {
    const alone = await Promise.all(pairs.map((pair) => project.call('diff', pair)))
    expect((await project.call('diff/many', { pairs })).diffs).toEqual(alone)
  }
  await expect(project.call('diff/many', { pairs: [a, large] })).rejects.toMatchObject(refusal('too-large'))
})

it('keeps its revision until a file or a mark changes', async () => {
  const project = await projectWith('echo 0 > a')
  await turn(project, 's', 1, 'echo 1 > a')
  const revision = async () => (await project.call('review/revision', { workspace: project.root })).revision
  for (const change of [({ changes }) => view(project, changes), () => project.sh('echo hand > a')]) {
    let seen
    // A file that was only just written is read again by each look.
    await expect
      .poll(async () => (seen = await read(project)).revision === (await revision()), { timeout: 15_000 })
      .toBe(true)
    await change(seen)
    expect(await revision()).not.toBe(seen.revision)
  }
})

it('keeps a viewed mark until the file changes again, or Forget runs', async () => {
  const project = await projectWith()
  await turn(project, 's', 1, 'echo 1 > a; echo 2 > b; echo 3 > c; echo 4 > d')
  const { changes } = await read(project)
  await view(project, changes)
  await view(project, [changes[2]], false)
  await project.restart()
  project.sh('echo again > b')
  expect(await listed(project)).toEqual(['a viewed', 'b', 'c', 'd viewed'])
  await project.call('forget/apply', { workspace: project.root, path: 'd' })
  expect(await listed(project)).toEqual(['a', 'b', 'c'])
})

it('shows a session or a turn without the files of others, and names who wrote each hunk', async () => {
  const project = await projectWith('seq 20 > a')
  await turn(project, 's', 1, 'sed -i s/^2$/two/ a')
  await turn(project, 'other', 1, 'echo x > theirs')
  project.sh('echo y > mine')
  await turn(project, 's', 2, 'sed -i s/^18$/eighteen/ a; echo z > b')
  expect(await listed(project)).toEqual(['a', 'b', 'mine', 'theirs'])
  expect(await listed(project, { session: 's' })).toEqual(['a', 'b'])
  expect(await listed(project, { session: 'other' })).toEqual(['theirs'])
  expect(await hunksOf(project, 'a', { session: 's', turn: 1 })).toHaveLength(1)
  expect((await read(project, { session: 's', turn: 2 })).span.to).toBe('now')
  await expect(read(project, { session: 's', turn: 9 })).rejects.toMatchObject(refusal('unknown-turn'))

  const all = await hunksOf(project, 'a')
  await turn(project, 's', 3, 'mv a moved')
  const [hunks] = await creditsOf(project, {
    ...all[0],
    path: 'moved',
    renamedFrom: 'a',
    ranges: all.map(({ afterBytes }) => afterBytes),
  })
  expect(hunks).toEqual([1, 2].map((turn) => [{ kind: 'turn', session: 's', turn, isSure: true }]))
})

it('is unsure who wrote a hunk where turns overlapped, or where several changed lines that cannot be traced', async () => {
  const project = await projectWith('echo 0 > shared; echo 0 > gone; echo 0 > alone')
  await project.startTurn('other', 1)
  await turn(project, 's', 1, 'echo 1 > shared')
  await project.endTurn('other', 1)
  project.sh('echo hand > gone')
  await turn(project, 's', 2, 'rm gone alone')
  async function credits(path) {
    const [hunk] = await hunksOf(project, path)
    const [[found]] = await creditsOf(project, { ...hunk, ranges: [hunk.afterBytes] })
    return found.map(({ kind, session, isSure }) => `${isSure ? '' : 'perhaps '}${session ?? kind}`)
  }
  expect((await credits('shared')).sort()).toEqual(['perhaps other', 'perhaps s'])
  expect(await credits('gone')).toEqual(['perhaps s', 'perhaps outside'])
  expect(await credits('alone')).toEqual(['s'])
})

it('names the authors of several files at once, and only guesses for one with a damaged version', async () => {
  const project = await projectWith('echo a > a; echo b > b')
  await project.snap()
  const pack = join(project.dataFolder, 'store/packs/00000001.pack')
  const start = fs.statSync(pack).size
  await turn(project, 's', 1, 'echo lost >> a')
  fs.writeFileSync(pack, fs.readFileSync(pack).fill(0, start))
  await project.restart()
  await turn(project, 's', 2, 'echo kept >> a; echo also >> b')
  const hunks = [...(await hunksOf(project, 'a')), ...(await hunksOf(project, 'b'))]
  const by = (turn, isSure) => ({ kind: 'turn', session: 's', turn, isSure })
  expect(await creditsOf(project, ...hunks.map((hunk) => ({ ...hunk, ranges: [hunk.afterBytes] })))).toEqual([
    [[by(2, false), by(1, false)]],
    [[by(2, true)]],
  ])
})

it.each([
  ['utf-16le', 'utf-8'],
  ['utf-8', 'utf-16le'],
])('refuses a drop between sides that were picked as %s and %s', async (beforeEncoding, encoding) => {
  const project = await projectWith()
  project.write({ a: Buffer.from('one\nsame\ntwo\n', beforeEncoding) })
  await turn(project, 's', 1, { a: Buffer.from('one\nsame\nTWO\n', encoding) })
  const hunks = await hunksOf(project, 'a', { encoding, beforeEncoding, session: 's' })
  expect(hunks).toHaveLength(2)
  for (const hunk of hunks)
    await expect(project.call('plans/hunk', hunk)).rejects.toMatchObject(refusal('encoding-changed'))
})

it('records a drop as one, and neither its undo nor a restore', async () => {
  const project = await projectWith('echo 0 > a')
  await turn(project, 's', 1, 'echo 1 > a')
  const [hunk] = await hunksOf(project, 'a')
  const undo = await drop(project, hunk)
  await undo()
  await project.apply(await project.call('plans/restore', { workspace: project.root, snapshot: hunk.snapshot }))
  const { rows } = await project.call('timeline', { workspace: project.root })
  const writes = rows.flatMap(({ restore }) => (restore ? `${restore.kind}${restore.isDrop ? ' drop' : ''}` : []))
  expect(writes.sort()).toEqual(['restore', 'restore drop', 'undo'])
})

describe('a drop', () => {
  const wide = (text) => Buffer.from(`\ufeff${text}`, 'utf16le')
  const gbk = (text) => Buffer.from(text.replaceAll('你', '\xc4\xe3').replaceAll('好', '\xba\xc3'), 'latin1')

  it.each([
    ['one added line', 'a\r\nz', 'a\r\n1\r\n2\r\nz', lines([], [1]), 'a\r\n2\r\nz'],
    ['one removed line', 'a\n1\n2\n3\nz\n', 'a\nz\n', lines([2], []), 'a\n2\nz\n'],
    ['one of two edited lines', 'a\nb\n', 'A\nB\n', lines([1], [1]), 'A\nb\n'],
    ['two edited lines that lie apart', 'a\nb\nc\n', 'A\nB\nC\n', lines([0, 2], [0, 2]), 'a\nB\nc\n'],
    ['the line after a byte order mark', '\ufeffz\n', '\ufeff1\n2\nz\n', lines([], [0]), '\ufeff2\nz\n'],
    ['a last line with no ending', 'a\nb', 'a\nb\nc', lines([], [2]), 'a\nb'],
    ['a last line, and not the ending above it', 'a', 'a\nb\nc\n', lines([], [2]), 'a\nb\n'],
    ['the line that replaced one with no ending', 'a\nx', 'a\ny\n', lines([], [1]), 'a\n'],
    ['an old last line, above new ones', 'a\nb', 'a\nX\nY', lines([1], []), 'a\nb\nX\nY'],
    ['a line of UTF-16', wide('你\r\n'), wide('你\r\n1\r\n好\r\n'), lines([], [1]), wide('你\r\n好\r\n')],
    ['a line of GBK', gbk('你\n好\nz'), gbk('好好\nz'), lines([0], []), gbk('你\n好好\nz')],
    ['a line of a new file', null, wide('1\n2\n'), lines([], [0]), wide('2\n')],
    ['a line of a deleted file', '\ufeff1\r\n2', null, lines([1], []), '\ufeff2'],
  ])('takes back %s, byte for byte, and can be undone', async (_name, before, after, chosen, left) => {
    const project = await projectWith()
    if (before) project.write({ f: before })
    await turn(project, 's', 1, after ? { f: after } : 'rm f')
    const tree = project.tree()
    const [hunk] = await hunksOf(project, 'f', {
      encoding: Buffer.from(after ?? '')[0] === 0xff ? 'utf-16le' : 'utf-8',
    })
    const undo = await drop(project, { ...hunk, lines: chosen })
    expect(fs.readFileSync(join(project.root, 'f'))).toEqual(Buffer.from(left))
    await undo()
    expect(project.tree()).toEqual(tree)
  })

  it('removes a new file with its folders, and brings back a deleted one with its own', async () => {
    const project = await projectWith('mkdir -p old/bin; echo run > old/bin/x; chmod 750 old/bin/x')
    const start = project.tree()
    await turn(project, 's', 1, 'rm -r old; mkdir -p new/deep; echo something else > new/deep/y')
    const end = project.tree()
    const undos = []
    for (const path of ['new/deep/y', 'old/bin/x']) undos.push(await drop(project, (await hunksOf(project, path))[0]))
    expect(project.tree()).toEqual(start)
    for (const undo of undos) await undo()
    expect(project.tree()).toEqual(end)
  })

  it('follows a file that was renamed since, and is undone by itself after a later drop', async () => {
    const project = await projectWith('seq 20 > a')
    await turn(project, 's', 1, 'sed -i "s/^2$/two/; s/^18$/eighteen/" a')
    const [first, second] = await hunksOf(project, 'a')
    await turn(project, 's', 2, 'mv a b; echo more >> b')
    const undo = await drop(project, first)
    await drop(project, second)
    await undo()
    expect(project.read('b').match(/[a-z]+/g)).toEqual(['two', 'more'])
    project.sh('rm b')
    await expect(project.call('plans/hunk', first)).rejects.toMatchObject(refusal('unknown-path'))
  })

  it('asks about the work of others, and about a conflict', async () => {
    const project = await projectWith('seq 20 > a')
    await turn(project, 's', 1, 'sed -i s/^2$/two/ a')
    await turn(project, 'other', 1, 'sed -i s/^10$/ten/ a')
    project.sh('sed -i s/^18$/mine/ a')
    const hunks = await hunksOf(project, 'a')
    const asked = async (viewer) => {
      const plans = await Promise.all(hunks.map((hunk) => project.call('plans/hunk', { ...hunk, viewer })))
      return plans.map(({ isRoutine }) => !isRoutine)
    }
    expect(await asked(undefined)).toEqual([false, false, true])
    expect(await asked('s')).toEqual([false, true, true])

    project.sh('sed -i s/^two$/edited/ a')
    const plan = await project.call('plans/hunk', { ...hunks[0], settle: [] })
    expect(plan.isRoutine).toBeUndefined()
    await expect(project.apply(plan)).rejects.toMatchObject(refusal('conflicts'))
    const settle = [{ path: 'a', id: plan.conflicts[0].id, choice: 'revert' }]
    await project.apply(await project.call('plans/hunk', { ...hunks[0], settle }))
    expect(project.read('a').match(/[a-z]+/g)).toEqual(['ten', 'mine'])
  })

  it('refuses lines that lie outside the hunk', async () => {
    const project = await projectWith('seq 5 > a')
    await turn(project, 's', 1, 'sed -i s/2/two/ a')
    const request = { ...(await hunksOf(project, 'a'))[0], lines: lines([], [1, 2]) }
    await expect(project.call('plans/hunk', request)).rejects.toMatchObject(refusal('bad-request'))
  })
})
