import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished, vi } from 'vitest'
import { Differ } from './differ.ts'
import { IDLE_TIME_MS, JOB_TIME_MS, MAX_TEXT_BYTES } from './limits.ts'
import { buildDiffWorker, createContents } from './testing/contents.ts'

const ABSENT = { kind: 'absent' }
let scratch: string
let workerUrl: URL

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'turnback-differ-'))
  workerUrl = await buildDiffWorker(scratch)
})
afterAll(() => rm(scratch, { recursive: true }))
afterEach(() => void vi.useRealTimers())

function setUp(url = workerUrl) {
  const contents = createContents()
  const differ = new Differ(url, contents)
  onTestFinished(() => differ.close())
  const diff = (before, after, as = 'text') =>
    differ.diff({
      before: before?.hash ?? null,
      after: after?.hash ?? null,
      as,
      encoding: 'utf-8',
      ignoreWhitespace: false,
    })
  return { ...contents, differ, diff }
}

/** The real worker, with `listener` hearing each job first. */
async function workerWith(name, listener) {
  const file = join(scratch, `${name}.mjs`)
  const imports = `import { parentPort, threadId } from 'node:worker_threads'`
  const hook = join(scratch, `${name}-hook.mjs`)
  await writeFile(hook, `${imports}\nparentPort.on('message', ${listener})`)
  await writeFile(file, `import '${pathToFileURL(hook).href}'\nimport '${workerUrl.href}'`)
  return pathToFileURL(file)
}

const modified = (before, after) => ({ path: 'file', status: 'modified', before, after })

it('gives sizes for binary content, and for oversized content without reading it', async () => {
  const { file, diff, reads } = setUp()
  const size = MAX_TEXT_BYTES + 1
  expect(await diff(null, file('a'.repeat(size)))).toEqual({ kind: 'too-large', beforeSize: null, afterSize: size })
  expect(reads).toEqual([])
  expect(await diff(file('text'), file('\0\x01'))).toEqual({ kind: 'binary', beforeSize: 4, afterSize: 2 })
  expect(await diff(file('\0\x01'), null, 'bytes')).toEqual({ kind: 'bytes', before: 'AAE=', after: null })
})

it('counts the lines of text files only, and reads a pair once', async () => {
  const { file, differ, reads } = setUp()
  const changes = [
    modified(file('a\nb\n'), file('a\nc\nd\n')),
    modified(ABSENT, file('new\n')),
    modified(file('gone\n'), ABSENT),
    modified(file('\0'), file('\0\n')),
    modified(file('same\n'), file('same\n', 0o755)),
    modified({ kind: 'unknown', reason: 'unreadable' }, file('seen\n')),
    modified(ABSENT, { kind: 'link', target: 'a' }),
  ]
  expect(await differ.countLines(changes)).toEqual({ added: 3, removed: 2 })
  const readsSoFar = reads.length
  expect(await differ.countLines(changes)).toEqual({ added: 3, removed: 2 })
  expect(reads).toHaveLength(readsSoFar)
})

it('answers a diff and a small count while a 5,000-file count is still running', async () => {
  const { file, differ, diff } = setUp()
  const changes = Array.from({ length: 5000 }, (_, at) => modified(ABSENT, file(`${at}\n`)))
  const big = differ.countLines(changes)
  const small = differ.countLines([modified(ABSENT, file('x\ny\n'))])
  expect(await Promise.race([big, small])).toEqual({ added: 2, removed: 0 })
  expect(await diff(file('a\n'), file('b\n'))).toMatchObject({ kind: 'text' })
  expect(await big).toEqual({ added: 5000, removed: 0 })
})

it('answers a diff while a count is stuck, and loads no large file for the counts behind it', async () => {
  const { file, differ, diff, reads } = setUp(
    await workerWith('stuck-count', `({ name }) => { while (name === 'count'); }`),
  )
  const waiting = file('waiting\n'.repeat(10_000))
  const counts = Promise.allSettled(
    [file('stuck\n'.repeat(20_000)), waiting].map((state) => differ.countLines([modified(ABSENT, state)])),
  )
  expect(await diff(file('a\n'), file('b\n'))).toMatchObject({ kind: 'text' })
  expect(reads).not.toContain(waiting.hash)
  await differ.close()
  expect((await counts).map(({ reason }) => reason.refusal.code)).toEqual(['cancelled', 'cancelled'])
})

it('ends a worker that passes its time limit, and answers with a coarse diff', async () => {
  const { file, diff } = setUp(await workerWith('stuck-search', `({ passMs }) => { while (passMs > 0); }`))
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const result = diff(file('a\n'), file('b\n'))
  await vi.advanceTimersByTimeAsync(JOB_TIME_MS)
  expect(await result).toMatchObject({ coarse: true, hunks: [{ after: { lines: { start: 0, end: 1 } } }] })
})

it('reports a worker that crashes, and carries on with a new one', async () => {
  const { file, diff } = setUp(await workerWith('crash', `(job) => { if (!job.before.length) job.options = null }`))
  await expect(diff(null, file('a\n'))).rejects.toThrow('Cannot destructure')
  expect(await diff(file('a\n'), file('b\n'))).toMatchObject({ kind: 'text' })
})

it('keeps its worker between jobs, and stops it when idle', async () => {
  const reportThread = `(job) => { job.after = Buffer.from(String(threadId)) }`
  const { file, diff } = setUp(await workerWith('thread', reportThread))
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const thread = async () => (await diff(null, file('a'))).after.text
  const first = await thread()
  expect(await thread()).toBe(first)
  await vi.advanceTimersByTimeAsync(IDLE_TIME_MS)
  expect(await thread()).not.toBe(first)
})
