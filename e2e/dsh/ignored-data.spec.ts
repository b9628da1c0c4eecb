import { execFileSync } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { Connection } from '../../src-main/engine/store/database.ts'
import { runSqlAndDie } from '../../src-main/testing/databases.ts'
import { expect, test } from './testing/fixture.ts'
import { bash } from './testing/scripted-model.ts'

const gitIn =
  ({ project, home }) =>
  (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: project,
      env: { PATH: process.env.PATH, HOME: home },
      encoding: 'utf8',
    })

test('one Rewind brings back the notes, the database and the unpushed commit', async ({ app, chat, machine }) => {
  const git = gitIn(machine)
  const database = join(machine.project, 'dev.db')
  const notes = Array.from({ length: 12 }, (_, index) => [`notes/${index}.md`, `Note ${index}\n`])
  machine.write({
    '.gitignore': 'notes/\ndev.db*\nnode_modules/\n*.bin\n',
    'node_modules/a/index.js': '',
    ...Object.fromEntries(notes),
  })
  execFileSync('truncate', ['-s', '2G', 'model.bin'], { cwd: machine.project })
  git('init', '-q')
  git('add', '-A')
  git('commit', '-qm', 'Not pushed yet')
  // The row is only in the database's log.
  await runSqlAndDie(
    database,
    "PRAGMA journal_mode = WAL; CREATE TABLE orders (item); INSERT INTO orders VALUES ('tea')",
  )
  await app.pair()
  await chat.start()
  await chat.turn('Clean up', bash('git clean -fdx; rm -rf .git'))
  expect(Object.keys(machine.tree())).toEqual(['.gitignore'])

  const [{ session }] = await app.turns()
  const card = await chat.api('commands/execute', { args: { agentId: session, line: '/rewind 1', images: [] } })
  const loss = 'model.bin (2 GiB, over the size limit) is gone, and was not protected.'
  expect(card.result.text.split('\n')[1]).toBe(loss)
  expect(card.result.text).toContain(
    '1. restore .git (Git repository)\n2-3. restore dev.db (database with its logs)\nIgnored data:\n4-16. restore notes/ (12 files)',
  )

  await chat.preview(1)
  await expect(chat.dialog.getByRole('alert').first()).toHaveText(loss)
  await expect(chat.dialog.getByRole('checkbox', { checked: true })).toHaveCount(3)
  await expect(chat.dialog).toContainText(
    '1 to restore · 0 to delete · Git repository to bring back · 12 ignored files to restore',
  )
  await expect(chat.dialog).toContainText('Not stored, so left out: node_modules.')
  await expect(chat.dialog).not.toContainText('Left as they are')
  await chat.confirm()
  await expect(chat.dialog).toBeHidden()

  for (const [path, content] of notes) expect(machine.read(path)).toBe(content)
  expect(git('log', '--format=%s')).toBe('Not pushed yet\n')
  expect(git('fsck', '--strict') + git('status', '--short')).toBe('')
  const connection = await Connection.open(database)
  expect(await connection.all('SELECT item FROM orders').finally(() => connection.close())).toEqual([{ item: 'tea' }])
})

test('a busy log holds up no retry, offered data can be ticked, and a lock file names its command', async ({
  app,
  chat,
  machine,
  model,
}) => {
  machine.write({
    '.gitignore': '*.log\nlogs/\nscratch/\n',
    'package-lock.json': '1\n',
    'dev.log': '',
    'logs/web.txt': '',
  })
  gitIn(machine)('init', '-q')
  const log = () =>
    ['dev.log', 'logs/web.txt'].forEach((path) => appendFileSync(join(machine.project, path), 'GET /\n'))
  const logging = setInterval(log, 20)
  try {
    await app.pair()
    await chat.start()
    await chat.turn(
      'Upgrade',
      bash('echo 2 > package-lock.json; mkdir scratch; for i in $(seq 12); do echo $i > scratch/$i; done'),
    )
    model.script('Again')
    await chat.row(1).getByRole('button', { name: 'Edit and retry' }).click()
    await chat.dialog.getByRole('textbox').fill('Again')
    await expect(chat.dialog.getByRole('checkbox', { name: /web\.txt A log that only grew/ })).not.toBeChecked()
    await chat.dialog.getByRole('checkbox', { name: /scratch\/ 12 files · New ignored data/ }).check()
    // Even a log that is ticked is only skipped.
    await chat.dialog.getByRole('checkbox', { name: 'logs/web.txt' }).check()
    await chat.dialog.getByRole('button', { name: 'Rewind and send' }).click()

    await expect(chat.dialog).toContainText('To bring the dependencies back in line, run this: npm ci')
    await expect(chat.dialog.getByRole('listitem').filter({ hasText: 'web.txt' })).toContainText('changed after')
    await expect.poll(() => model.lastConversation().at(-1)).toBe('Again')
    expect(model.toldWith('Again').join()).toContain('run `npm ci` in its folder')
    expect(Object.keys(machine.tree()).filter((path) => path.startsWith('scratch'))).toEqual([])
    expect(machine.read('package-lock.json')).toBe('1\n')
  } finally {
    clearInterval(logging)
  }
})
