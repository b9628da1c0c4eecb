import { execFileSync } from 'node:child_process'
import { cp, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, expectAccessible, test as base } from './testing/fixture.ts'

// The app starts on a store that a release wrote.
const test = base.extend({
  scratch: async ({ scratch }, provide) => {
    const released = new URL('../../src-main/testing/format-2/store', import.meta.url)
    await cp(released, join(scratch, 'data/store'), { recursive: true })
    await provide(scratch)
  },
})

test('an upgrade leads to Protection, where paths are protected anyway and excluded', async ({
  page,
  app,
  project,
}) => {
  await writeFile(join(app.home, 'settings.json'), JSON.stringify({ maxIgnoredBytes: 4096, maxFileBytes: 8192 }))
  await project.write({
    '.gitignore': 'uploads/\nnotes/\nnode_modules/\n',
    '.turnbackignore': 'key.pem\n',
    'key.pem': 'key',
    'film.mov': new Uint8Array(10_240),
    'uploads/photo.png': new Uint8Array(5000),
    'notes/plan.md': 'x'.repeat(1024),
    'node_modules/a/index.js': '',
  })
  execFileSync('git', ['init', '-q', project.folder])
  await project.turn('First', { 'a.txt': 'one' })
  const button = (name: string) => page.getByRole('button', { name, exact: true })
  const rows = (name: string) => page.getByRole('list', { name, exact: true }).getByRole('listitem')
  async function change(opener: string, confirm: string) {
    await button(opener).click()
    await page.getByRole('dialog').getByRole('button', { name: confirm }).click()
    await expect(page.getByRole('dialog')).toBeHidden()
  }

  await page.goto(app.address)
  await expect(button('Protection · 2 paths not protected')).toBeVisible()
  await expect(page.getByText('Turnback now also stores git-ignored data')).toBeVisible()
  await button('Open Protection').click()
  await expect(rows('Not stored')).toHaveText([
    /film\.mov10 KiB, over the size limit/,
    /uploads\/Over 4 KiB, does not fit/,
  ])
  await expect(page.getByRole('meter')).toHaveAttribute('aria-valuetext', '1 KiB of 4 KiB, 2 of 50,000 paths')
  await expect(rows('Repositories')).toHaveText([/\.git.* of 1 GiB, the copy is whole/])
  await expect(rows('Rebuildable')).toHaveText([/node_modules/])
  await expectAccessible(page)

  await change('Protect anyway… uploads', 'Protect anyway')
  await change('Protect anyway… film.mov', 'Protect anyway')
  await expect(rows('Not stored')).toHaveCount(0)
  await change('Exclude… notes', 'Exclude')
  await expect(rows('Ignored data')).toHaveText([/uploads\/1 file, 4\.9 KiB, outside the budget/])
  await expect(rows('Excluded')).toHaveText([/key\.pemMatched by an ignore file/, /notesExcluded by you/])

  await button('Protect a path…').click()
  await page.getByLabel('Path in the workspace').fill('node_modules/b')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('There is no "node_modules/b"')
  await page.keyboard.press('Escape')

  await page.reload()
  await expect(button('Protection')).toBeVisible()
  await expect(page.getByText('Turnback now also stores')).toBeHidden()
  expect(await app.call('upgrade/notice')).toEqual({ window: false, command: true })
  await button('Protection').click()
  await change('Use the usual limits… film.mov', 'Use the usual limits')
  await change('Stop excluding… notes', 'Stop excluding')
  await expect(rows('Not stored')).toHaveText([/film\.mov/])
  await expect(rows('Ignored data')).toHaveText([/uploads/, /notes/])
})
