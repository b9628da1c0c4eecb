// The claims of docs/remote.md, with a TCP forwarder in the place of `ssh -L`.
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { pipeline } from 'node:stream'
import { expect, onTestFinished, test } from 'vitest'
import { bearer, listen, send } from '../../src-main/testing/http.ts'
import { codeIn, createSandbox } from '../../src-main/testing/sandbox.ts'

async function forwardedApp() {
  const box = createSandbox()
  const app = await box.serve()
  const { port } = new URL(app.url)
  const forwarder = createServer((near) => pipeline(near, connect(Number(port), '127.0.0.1'), near, () => {}))
  await once(forwarder.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void forwarder.close())
  return { box, app, port, near: `http://127.0.0.1:${forwarder.address().port}` }
}

// One machine cannot bind a port twice, so the headers are those of a browser whose end has the app's number.
test.each(['127.0.0.1', 'localhost'])('a forward of the same port number works at %s', async (name) => {
  const { box, port, near } = await forwardedApp()
  const headers = { host: `${name}:${port}`, origin: `http://${name}:${port}` }
  const call = (route, token, body = {}) =>
    send(near, `/v1/${route}`, { headers: { ...headers, ...bearer(token) }, body: JSON.stringify(body) })

  expect((await send(near, '/', { method: 'GET', headers })).body).toContain('<script')
  const signedIn = await call('sign-in', codeIn((await box.json(['open'])).address))
  const captured = await call('capture', signedIn.body.value.token, { workspace: box.workspace })
  expect((await box.json(['log'])).snapshots).toMatchObject([{ id: captured.body.value.id }])
})

test('a forward of another port number is refused, naming the right one', async () => {
  const { app, port, near } = await forwardedApp()
  const { status, body } = await send(near, '/', { method: 'GET' })
  expect([status, body.refusal.message]).toEqual([403, expect.stringContaining(`answers only at 127.0.0.1:${port}`)])
  expect((await listen(near, '/v1/events', app.token)).status).toBe(403)
})
