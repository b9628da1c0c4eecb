import { createHash } from 'node:crypto'
import { appendFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './testing/fixture.ts'
import { bash, hold, subagent, write } from './testing/scripted-model.ts'

const inBackground = (prompt) => ({ tool: 'subagent', input: { description: prompt, prompt } })
const carried = (id) =>
  new RegExp(`^turnback-carry-v1\\.${createHash('sha256').update(id).digest('hex')}\\.[0-9a-f-]{36}$`)
const childrenOf = async (chat, parentSessionId) => (await chat.api('subagent.list', { parentSessionId })).entries

/** As the dialog does it, but without opening any session. */
async function rewind(chat, session, turn) {
  const plan = await chat.plugin('plan', { session, turn })
  expect(plan).toMatchObject({ ok: true })
  const result = await chat.plugin('apply', { plan: plan.value.id, unticked: [], outside: [] })
  expect(result).toMatchObject({ ok: true, value: { failed: [] } })
  return { ...result.value, id: result.value.open.session }
}

async function turnIn({ app, chat, model }, sessionId, prompt, ...steps) {
  model.script(prompt, ...steps)
  await chat.api('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text: prompt }] })
  await expect.poll(app.turns).toContainEqual(expect.objectContaining({ prompt, after: expect.any(String) }))
}

test.beforeEach(async ({ app, chat, machine }) => {
  machine.write({ 'a.txt': 'start\n' })
  await app.pair()
  await chat.start()
})

test('points hold across branches, forks, compaction and restarts', async ({ app, chat, machine, model, page }) => {
  const say = (session, word) => turnIn({ app, chat, model }, session, word, bash(`echo ${word} > a.txt; seq 900`))
  await chat.turn('one', bash('echo one > a.txt; seq 900'))
  const [{ session: root }] = await app.turns()
  await say(root, 'two')
  await chat.composer.fill('/compact')
  await chat.composer.press('Enter')
  await expect(page.getByText(/Compacted \d+/).first()).toBeVisible()
  await say(root, 'three')

  const branch = (await rewind(chat, root, 3)).id
  await say(branch, 'branch-three')
  expect(model.lastConversation()).not.toContain('one')
  await say(branch, 'branch-four')
  const fork = (await chat.api('session.fork', { sessionId: branch })).sessionId
  await say(fork, 'fork-five')
  const twig = (await rewind(chat, fork, 4)).id
  await say(twig, 'twig-four')

  // The page never opened the branches, so none is loaded after the restart.
  await chat.restart(app.kill)
  await page.goto('about:blank')
  const points = async (session) => {
    await chat.plugin('plan', { session, turn: 1 })
    const { rows } = await app.call('timeline', { workspace: machine.project, session })
    return rows.flatMap(({ turn }) => (turn ? [[turn.session, turn.turn, turn.prompt]] : [])).reverse()
  }
  expect(await points(twig)).toEqual([
    [root, 1, 'one'],
    [root, 2, 'two'],
    [branch, 3, 'branch-three'],
    [twig, 4, 'twig-four'],
  ])
  for (const [session, turn, content] of [
    [fork, 5, 'branch-four'],
    [twig, 4, 'branch-three'],
    [twig, 3, 'two'],
  ]) {
    await rewind(chat, session, turn)
    expect(machine.read('a.txt')).toBe(`${content}\n`)
  }
  const beforeCompaction = (await rewind(chat, twig, 2)).id
  expect(machine.read('a.txt')).toBe('one\n')
  await say(beforeCompaction, 'two-again')
  expect(model.lastConversation()).toEqual(['one', 'two-again'])

  const titles = (await app.sessions()).filter(({ id }) => id !== fork).map(({ title }) => title)
  expect(new Set(titles).size).toBe(7)
  const [workspace] = (await chat.api('workspace.list')).items
  expect(workspace.sessionIds).toEqual(expect.arrayContaining([branch, twig, beforeCompaction]))

  await test.step('a preset that was chosen on the start screen is kept', async () => {
    const { sessionId } = await chat.api('session.create', { workspaceId: workspace.workspaceId })
    await chat.api('agentPreset.select', { sessionId, agentPreset: 'minimal' })
    await turnIn({ app, chat, model }, sessionId, 'minimal')
    const { id } = await rewind(chat, sessionId, 1)
    expect((await chat.sessions()).find((each) => each.sessionId === id).agentPreset).toBe('minimal')
  })

  await test.step('a turn that a job starts is named for it', async () => {
    const { tool, input } = bash('until [ -e go ]; do sleep 0.1; done')
    await turnIn({ app, chat, model }, twig, 'job', { tool, input: { ...input, run_in_background: true } })
    machine.write({ go: '' })
    await expect.poll(app.turns).toContainEqual(expect.objectContaining({ prompt: '', trigger: 'tool-jobs' }))
    await chat.idle()
  })

  await test.step('a wrong label heals from the log', async () => {
    const session = { id: root, folder: machine.project, dshHome: machine.dshHome, createdAt: 1 }
    const turns = [{ turn: 2, prompt: 'wrong', startedAt: 1 }]
    await app.call('sessions/sync', { session, turns }, app.pairing().token)
    expect(await app.turns()).toContainEqual(expect.objectContaining({ prompt: 'wrong' }))
    await app.kill()
    await expect.poll(() => points(twig).catch(String)).toContainEqual([root, 2, 'two'])
  })
})

test('subagents belong to their turn and follow it into branches', async ({ app, chat, machine, model }) => {
  const settled = async (count) => {
    await expect.poll(async () => (await app.turns()).filter(({ after }) => after).length).toBe(count)
    await chat.idle()
  }
  const changes = async ({ before, after }) =>
    (await app.call('changes', { workspace: machine.project, from: before, to: after })).changes.map(({ path }) => path)
  /** Continues the subagent by the id that the conversation shows to the model. */
  const tell = (message) => (texts) => ({
    tool: 'send_message',
    input: { subagent_id: /started subagent (\S+)/.exec(texts.join('\n'))[1], message },
  })

  const working = hold(write('late.txt', 'late'))
  model.script('Research', subagent('Dig'), working.step)
  model.script('Dig', write('deep.txt', 'deep'))
  await chat.send('Delegate', inBackground('Research'))
  await working.reached
  await expect.poll(app.turns).toMatchObject([{ state: 'completed' }])
  working.release()
  await settled(2)
  await expect.poll(async () => changes((await app.turns())[0])).toEqual(['deep.txt', 'late.txt'])
  const [{ session: root }, woken] = await app.turns()
  expect(woken).toMatchObject({ prompt: '', trigger: 'subagent-settled' })

  // This message reaches the subagent in turn 3, and it is still at work on it when turn 4 begins.
  const unfinished = hold(write('dropped.txt', 'dropped'))
  model.script('Go on', unfinished.step)
  await turnIn({ app, chat, model }, root, 'Ask for more', tell('Go on'))
  await unfinished.reached
  model.script('Born later')
  await turnIn({ app, chat, model }, root, 'Start another', subagent('Born later'))
  unfinished.release()
  await settled(5)
  const originals = await childrenOf(chat, root)
  const [research] = originals
  const [dig] = await childrenOf(chat, research.id)

  const first = await rewind(chat, root, 4)
  expect(first.notCarried).toBeUndefined()
  const [copy, ...others] = await childrenOf(chat, first.id)
  expect([copy, others]).toMatchObject([
    { id: expect.stringMatching(carried(research.id)), label: 'Research', mode: 'continuable' },
    [],
  ])
  expect(await childrenOf(chat, copy.id)).toMatchObject([{ id: expect.stringMatching(carried(dig.id)), label: 'Dig' }])
  expect(await childrenOf(chat, root)).toEqual(originals)

  async function continueIn(session, prompt, file) {
    const resumed = hold(write(file, prompt))
    let heard
    model.script(prompt, (texts) => ((heard = texts.join('\n')), resumed.step()))
    await turnIn({ app, chat, model }, session, `Say: ${prompt}`, tell(prompt))
    await resumed.reached
    const count = (await app.turns()).length
    resumed.release()
    await settled(count + 1)
    return heard
  }

  await test.step('a copy that was cut in the middle of its turn goes on after a restart', async () => {
    await chat.restart()
    const heard = await continueIn(first.id, 'Resume', 'resumed.txt')
    expect(heard).toMatch(/Research[^]*late\.txt[^]*Go on/)
    expect(heard).not.toContain('dropped.txt')
    expect(machine.read('resumed.txt')).toBe('Resume')
  })

  await test.step("a copy of a copy keeps its hash, also by way of DSH's own fork", async () => {
    const fork = (await chat.api('session.fork', { sessionId: first.id })).sessionId
    await chat.api('commands/execute', { args: { agentId: fork, line: '/permission read-only', images: [] } })
    const second = await rewind(chat, fork, 3)
    const [again] = await childrenOf(chat, second.id)
    expect(again.id).toMatch(carried(research.id))
    expect(again.id).not.toBe(copy.id)
    expect(await continueIn(second.id, 'Write anyway', 'denied.txt')).not.toMatch(/Go on|Resume/)
    expect(Object.keys(machine.tree()).sort()).toEqual(['a.txt', 'deep.txt', 'late.txt'])
  })

  await test.step('a subagent that inherited the conversation goes on as well', async () => {
    const { sessionId } = await chat.api('session.create', { cwd: machine.project })
    await turnIn({ app, chat, model }, sessionId, 'Shared context')
    const thinking = hold()
    model.script('Forked', thinking.step)
    await turnIn({ app, chat, model }, sessionId, 'Fork one', { ...inBackground('Forked'), tool: 'subagent_fork' })
    const count = (await app.turns()).length
    thinking.release()
    await settled(count + 1)
    const { id } = await rewind(chat, sessionId, 3)
    expect(await continueIn(id, 'Use it', 'forked.txt')).toMatch(/Shared context[^]*Forked/)
    expect(machine.read('forked.txt')).toBe('Use it')
  })

  await test.step('one that cannot be read only warns', async () => {
    const sessions = join(machine.dshHome, 'sessions')
    const log = join(sessions, readdirSync(sessions)[0], dig.id, 'session.jsonl.zstd')
    await chat.restart(() => appendFileSync(log, 'not a frame of the log'))
    const third = await rewind(chat, root, 3)
    expect(third.notCarried).toEqual([dig.id])
    expect(await childrenOf(chat, third.id)).toMatchObject([{ label: 'Research', hasChildren: false }])
  })
})
