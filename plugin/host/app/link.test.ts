import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { AppLink } from './link.ts'

const refusal = (code) => JSON.stringify({ ok: false, refusal: { code, message: 'No.' } })
const patience = () => AbortSignal.timeout(60_000)

/** A link to a server that behaves as the real app of this version never does. */
async function linkTo(answer, { pid = process.pid } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'turnback-link-'))
  const asked = vi.fn(answer)
  const server = createServer(asked)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  mkdirSync(join(home, 'turnback'))
  const launch = { command: join(home, 'missing'), args: [], env: {} }
  writeFileSync(join(home, 'turnback/pairing.json'), JSON.stringify({ token: 'secret', dataFolder: home, launch }))
  writeFileSync(join(home, 'link.json'), JSON.stringify({ url: `http://127.0.0.1:${server.address().port}`, pid }))
  const onCommand = vi.fn()
  const link = new AppLink({ dshHome: home, canBranch: () => true, onCommand, onState: () => {} })
  onTestFinished(() => {
    link.close()
    server.close()
    rmSync(home, { recursive: true })
  })
  return { link, asked, onCommand }
}

it.each([
  [refusal('update-app'), 'update-app'],
  [refusal('update-plugin'), 'update-plugin'],
  [refusal('unauthorized'), 'revoked'],
  ['<html>', 'not-running'],
  ['null', 'not-running'],
])('gives up with a reason when hello is answered by %s', async (body, code) => {
  const { link } = await linkTo((_, response) => response.end(body))
  await expect(link.reach(patience())).rejects.toMatchObject({ code })
  expect(link.state).toBe(code)
})

it('sends no token to the port of an app whose process is gone', async () => {
  const { link, asked } = await linkTo((_, response) => response.end(), { pid: 2 ** 31 - 1 })
  await expect(link.reach(patience())).rejects.toMatchObject({ code: 'not-running' })
  expect(asked).not.toHaveBeenCalled()
})

it('reads commands between heartbeats, and notices the end of the stream', async () => {
  let stream
  const { link, onCommand } = await linkTo((request, response) => {
    if (request.method === 'POST') return response.end('{"ok":true,"value":{}}')
    ;(stream = response).write(': open\n\n')
  })
  await link.reach(patience())
  stream.end('data: {"prompt":"回退"}\r\n\r\n: alive\n\ndata: 2\n\n')
  await vi.waitFor(() => expect(link.state).toBe('not-running'))
  expect(onCommand.mock.calls.map(([json]) => JSON.parse(json))).toEqual([{ prompt: '回退' }, 2])
})

it('reads a command whose text holds Unicode line separators', async () => {
  const command = { prompt: 'one\u2028two\u2029three' }
  const { link, onCommand } = await linkTo((request, response) =>
    request.method === 'POST' ? response.end('{"ok":true}') : response.write(`data: ${JSON.stringify(command)}\n\n`),
  )
  await link.reach(patience())
  await vi.waitFor(() => expect(JSON.parse(onCommand.mock.calls[0][0])).toEqual(command))
})
