import { expect, test } from './testing/fixture.ts'
import { succeeded } from './testing/machine.ts'
import { bash, edit, read, write } from './testing/scripted-model.ts'

const ADD = 'Add a discount module'
const RENAME = 'Rename total to sum'
const TIDY = 'Tidy up the project'
const CAREFUL = 'Try again, carefully'

test('a wrecked project and its conversation come back, from DSH and from the window', async ({
  app,
  chat,
  context,
  machine,
  model,
  page,
}) => {
  machine.write({
    'src/cart.js': 'export const total = 0\n',
    'docs/说明.md': '\ufeff# 商店\r\n',
    'logo.png': Buffer.from([0x89, 0x50, 0x00, 0xff, 0x0d, 0x0a]),
  })
  await app.pair()
  const address = await app.serve()
  await chat.start()
  let beforeRename, beforeTidy, beforeWindowRewind

  await test.step('three turns write, edit and run bash', async () => {
    await chat.turn(ADD, write('src/discount.js', 'export const rate = 0.1\n'))
    beforeRename = machine.tree()
    await chat.turn(RENAME, read('src/cart.js'), edit('src/cart.js', 'total', 'sum'))
    beforeTidy = machine.tree()
    await chat.turn(TIDY, bash('sed -i.bak s/0.1/0.9/ src/discount.js && rm -r docs logo.png && mkdir -p junk/empty'))
    expect(machine.tree()).toEqual({
      src: 'folder',
      'src/cart.js': 'export const sum = 0\n',
      'src/discount.js': 'export const rate = 0.9\n',
      'src/discount.js.bak': 'export const rate = 0.1\n',
      junk: 'folder',
      'junk/empty': 'folder',
    })
    const protectedTurn = (prompt) => ({ prompt, state: 'completed', gap: null, after: expect.any(String) })
    await expect.poll(app.turns).toMatchObject([ADD, RENAME, TIDY].map(protectedTurn))
  })

  await test.step("DSH's button rewinds the last turn", async () => {
    await chat.rewind(3)
    expect(machine.tree()).toEqual(beforeTidy)
    await expect(chat.composer).toHaveValue(TIDY)
    await expect(chat.message(RENAME)).toBeVisible()
    await expect(chat.row(3)).toBeHidden()
    await chat.turn(CAREFUL, write('NOTES.md', 'careful\n'))
    expect(model.lastConversation()).toEqual([ADD, RENAME, CAREFUL])
    await chat.openSession('Shop work')
    await expect(chat.message(TIDY)).toBeVisible()
    await chat.composer.fill('A draft of mine')
  })

  const window = await context.newPage()
  const dialog = window.getByRole('dialog')
  await test.step('the window rewinds one turn further', async () => {
    beforeWindowRewind = machine.tree()
    await window.goto(address)
    await window.getByRole('listbox', { name: 'Timeline' }).getByRole('option').filter({ hasText: RENAME }).click()
    await window.getByRole('button', { name: 'Rewind…' }).click()
    await expect(dialog.getByRole('radio', { name: 'Files and conversation' })).toBeChecked()
    await dialog.getByRole('button', { name: 'Rewind', exact: true }).click()
    await expect(dialog).toBeHidden()
    expect(machine.tree()).toEqual(beforeRename)
    await expect(chat.composer).toHaveValue(RENAME)
    await expect(chat.message(ADD)).toBeVisible()
    await expect(chat.row(2)).toBeHidden()
  })

  await test.step('undo brings back the files, and the branch that they belong to', async () => {
    await window.getByRole('region', { name: 'Last write' }).getByRole('button', { name: 'Undo' }).click()
    await dialog.getByRole('button', { name: 'Undo' }).click()
    await expect(dialog).toBeHidden()
    expect(machine.tree()).toEqual(beforeWindowRewind)
    await expect(chat.message(CAREFUL)).toBeVisible()
    await chat.openSession('Shop work')
    await expect(chat.message(TIDY)).toBeVisible()
    await expect(chat.composer).toHaveValue('A draft of mine')
    await window.close()
  })

  await test.step('the turn after the app is killed is still protected', async () => {
    const killed = app.pid()
    await app.kill()
    await chat.turn('Delete everything', bash('rm -r ./*'))
    expect(machine.tree()).toEqual({})
    expect(app.pid()).not.toBe(killed)
    await expect(chat.row(4)).toHaveAttribute('data-protection', 'protected')
    await chat.rewind(4)
    expect(machine.tree()).toEqual(beforeWindowRewind)
  })

  await test.step('the original and its branch both go on in a DSH without the plugin', async () => {
    await chat.restart(() => succeeded(machine.dsh('plugin', '--profile', 'web', 'remove', 'dsh-turnback')))
    await chat.openSession('Shop work')
    await expect(chat.message('Delete everything')).toBeVisible()
    await expect(page.locator('[data-turnback-turn]')).toHaveCount(0)
    await chat.turn('Original, go on')
    expect(model.lastConversation()).toEqual([ADD, RENAME, TIDY, 'Delete everything', 'Original, go on'])
    await chat.openSession('↶1 Shop work')
    await expect(chat.message(CAREFUL)).toBeVisible()
    await chat.turn('Branch, go on')
    expect(model.lastConversation()).toEqual([ADD, RENAME, CAREFUL, 'Branch, go on'])
  })
})
