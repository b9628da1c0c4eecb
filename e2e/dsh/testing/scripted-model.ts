import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

export const write = (file_path, content) => ({ tool: 'write', input: { file_path, content } })
export const read = (file_path) => ({ tool: 'read', input: { file_path } })
export const edit = (file_path, old_string, new_string) => ({
  tool: 'edit',
  input: { file_path, old_string, new_string },
})
export const bash = (command) => ({ tool: 'bash', input: { command, description: command } })
export const subagent = (prompt) => ({
  tool: 'subagent',
  input: { description: prompt, prompt, run_in_background: false },
})
/** Several calls in one answer. */
export const together = (...batch) => ({ batch })
export const modelError = { status: 400 }

/** A step at which the model keeps thinking until the test lets it go on with `step`. */
export function hold(step?) {
  let arrive, release
  const reached = new Promise((resolve) => (arrive = resolve))
  const released = new Promise((resolve) => (release = resolve))
  return { reached, release, step: () => (arrive(), released.then(() => step)) }
}

const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('')

/** Stands in for the chat endpoint, on loopback. It plays one step of a prompt's script per request. */
export async function startModel() {
  const scripts = new Map()
  /** For each request, the scripted prompts that its conversation holds. */
  const conversations: string[][] = []
  /** By prompt: the user messages of its latest request, injected ones included. */
  const told = new Map<string, string[]>()
  let calls = 0

  async function nextStep({ messages, tools }) {
    // Only the request for a title comes without tools.
    if (!tools?.length) return { text: 'Shop work' }
    const isPrompt = (message) => message.role === 'user' && scripts.has(textOf(message))
    const prompts = messages.filter(isPrompt).map(textOf)
    conversations.push(prompts)
    told.set(prompts.at(-1), messages.filter(({ role }) => role === 'user').map(textOf))
    const played = messages.slice(messages.findLastIndex(isPrompt)).filter(({ role }) => role === 'assistant').length
    const step = scripts.get(prompts.at(-1))?.[played]
    return (typeof step === 'function' ? await step(messages.map(textOf)) : step) ?? { text: 'Done.' }
  }

  async function answer(request, response) {
    if (!request.url.endsWith('/chat/completions')) return response.writeHead(404).end()
    const { status, tool, input, text, batch = tool && [{ tool, input }] } = await nextStep(await json(request))
    if (status) return response.writeHead(status).end('{"error":{"message":"scripted failure"}}')
    const toolCall = (each, index) => ({
      index,
      id: `call_${++calls}`,
      type: 'function',
      function: { name: each.tool, arguments: JSON.stringify(each.input) },
    })
    const delta = batch ? { tool_calls: batch.map(toolCall) } : { content: text }
    const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 }
    const chunks = [
      { choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: batch ? 'tool_calls' : 'stop' }], usage },
    ]
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(
      [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''),
    )
  }

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    script: (prompt, ...steps) => void scripts.set(prompt, steps),
    lastConversation: () => conversations.at(-1),
    toldWith: (prompt) => told.get(prompt),
    stop() {
      server.closeAllConnections()
      server.close()
    },
  }
}
