import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './testing/fixture.ts'
import { succeeded } from './testing/machine.ts'
import { bash, edit, read, subagent, write } from './testing/scripted-model.ts'

test('undoing a session that only used the shell leaves the lines of another session and a hand edit', async ({
  app,
  chat,
  machine,
  model,
}) => {
  machine.write({ 'list.txt': 'apples\nbread\ncheese\n', 'old.txt': 'old\n' })
  await app.pair()
  await app.serve()
  await chat.start()
  await chat.turn('Use the shell', bash('sed -i s/apples/APPLES/ list.txt; echo shell >> list.txt'), bash('rm old.txt'))
  const shell = (await chat.sessions()).find(({ blank }) => !blank).sessionId

  model.script('Use the file tools', read('list.txt'), edit('list.txt', 'bread', 'rye'), write('theirs.txt', 'theirs'))
  const { sessionId } = await chat.api('session.create', { cwd: machine.project })
  await chat.api('session.prompt', {
    sessionId,
    mode: 'queue',
    content: [{ type: 'text', text: 'Use the file tools' }],
  })
  await expect.poll(machine.tree, { timeout: 60_000 }).toHaveProperty(['theirs.txt'])
  await chat.idle()
  appendFileSync(join(machine.project, 'list.txt'), 'by hand\n')

  model.script('Add a line', bash('echo subagent >> list.txt; echo made > made.txt'))
  await chat.send('Delegate', subagent('Add a line'))
  await expect.poll(machine.tree, { timeout: 60_000 }).toHaveProperty(['made.txt'])
  await chat.idle()
  const everything = machine.tree()
  expect(everything['list.txt']).toBe('APPLES\nrye\ncheese\nshell\nby hand\nsubagent\n')

  const theOthers = { 'list.txt': 'apples\nrye\ncheese\nby hand\n', 'old.txt': 'old\n', 'theirs.txt': 'theirs' }
  const report = JSON.parse(await succeeded(machine.turnback('revert', '--session', shell, '--yes', '--json')))
  expect(report).toMatchObject({ conflicts: [], uncertain: [], skipped: [], failed: [] })
  expect(machine.tree()).toEqual(theOthers)
  await succeeded(machine.turnback('undo', '--yes'))
  expect(machine.tree()).toEqual(everything)

  await chat.preview(1)
  await chat.dialog.getByText('Only this session’s changes').click()
  await chat.confirm()
  await expect(chat.dialog).toBeHidden()
  expect(machine.tree()).toEqual(theOthers)
})
