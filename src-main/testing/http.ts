// Built on node:http, because fetch will not send a Host of the caller's choosing.
import { once } from 'node:events'
import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { createParser } from 'eventsource-parser'

export async function send(url: string, path: string, { method = 'POST', headers = {}, body = '' } = {}) {
  const sent = request(url, { path, method, headers, agent: false }).end(body)
  sent.on('error', () => {})
  const [response] = await once(sent, 'response')
  const content = await text(response)
  const isJson = response.headers['content-type']?.startsWith('application/json')
  return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(content) : content }
}

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` })

export const post = (url: string, name: string, token: string, body: unknown = {}) =>
  send(url, `/v1/${name}`, { headers: bearer(token), body: JSON.stringify(body) })

/** Collects a stream of server-sent events. */
export async function listen(url: string, path: string, token: string) {
  const sent = request(url, { path, headers: bearer(token), agent: false }).end()
  sent.on('error', () => {})
  const [response] = await once(sent, 'response')
  const messages: unknown[] = []
  const parser = createParser({ onEvent: ({ data }) => messages.push(JSON.parse(data)) })
  response.setEncoding('utf8').on('data', parser.feed)
  const ended = new Promise((resolve) => response.on('error', () => {}).on('close', resolve))
  return { status: response.statusCode, messages, ended, close: () => sent.destroy() }
}
