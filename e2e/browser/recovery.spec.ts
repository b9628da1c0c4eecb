import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { expect, expectAccessible, test as base, timelineRow } from './testing/fixture.ts'
import { createProject, type Project } from './testing/project.ts'
import { type RunningApp, startApp } from './testing/running-app.ts'

const NAMES = Array.from({ length: 1000 }, (_, at) => `f${String(at).padStart(4, '0')}.txt`)
const version = (word: string) => Object.fromEntries(NAMES.map((name) => [name, `${word} ${name}\n`]))
const read = ({ folder }: Project, name: string) => readFileSync(join(folder, name), 'utf8')
/** Temporary files would show here too. */
const filesOf = (project: Project) =>
  Object.fromEntries(readdirSync(project.folder).map((name) => [name, read(project, name)]))

/** `restarted` is the app after it was killed part of the way through a `write` from `new` to `old`. */
const test = base.extend<{ write: 'restore' | 'revert'; restarted: RunningApp }>({
  write: ['restore', { option: true }],
  restarted: async ({ app, project, scratch, write }, provide) => {
    const workspace = project.folder
    await project.write(version('old'))
    const { id: snapshot } = await app.call('capture', { workspace })
    await project.write(version('new'))
    const plan =
      write === 'restore'
        ? await app.call('plans/restore', { workspace, snapshot })
        : await app.call('plans/revert', {
            workspace,
            from: snapshot,
            to: (await app.call('capture', { workspace })).id,
          })
    const applying = app.call('plans/apply', { plan: plan.id, files: true, conversation: false }).catch(String)
    while (!read(project, NAMES[0]).startsWith('old')) await setImmediate()
    await app.stop('SIGKILL')
    expect(await applying).toContain('fetch failed')
    expect(new Set(NAMES.map((name) => read(project, name).replace(name, '')))).toEqual(new Set(['old \n', 'new \n']))

    const restarted = await startApp(scratch)
    await provide(restarted)
    await restarted.stop()
  },
})

test.describe.configure({ timeout: 300_000 })

const offerIn = (page) => page.getByRole('alert').filter({ hasText: 'was interrupted' })

test('a killed restore is offered from another workspace, and finishing it rescues later edits', async ({
  page,
  project,
  restarted,
  scratch,
}) => {
  await project.write({ [NAMES[0]]: 'edited after the crash\n', 'mine.txt': 'mine\n' })
  await (await createProject(restarted, join(scratch, 'blog'))).turn('Write a post', { 'post.md': 'hello\n' })
  await page.goto(restarted.address)
  const workspaces = page.getByRole('listbox', { name: 'Workspaces' })
  await workspaces.getByText('blog').click()
  await expect(timelineRow(page, 'Write a post')).toBeVisible()
  await expect(offerIn(page)).toContainText(`A restore was interrupted in ${project.folder}`)
  await expect(offerIn(page)).toContainText('1,000 paths')
  await expectAccessible(page)

  await page.getByRole('button', { name: 'Finish…' }).click()
  const dialog = page.getByRole('dialog', { name: 'Finish the interrupted restore' })
  await expect(dialog).toContainText('edited after the crash')
  await expectAccessible(page)
  await dialog.getByRole('button', { name: 'Finish' }).click()
  await expect(dialog).toBeHidden({ timeout: 90_000 })
  await expect(offerIn(page)).toBeHidden()
  expect(filesOf(project)).toEqual({ ...version('old'), 'mine.txt': 'mine\n' })

  await workspaces.getByText('shop').click()
  await timelineRow(page, 'Saved before a recovery').click()
  await expect(timelineRow(page, 'Saved before a recovery')).toContainText('Rescue snapshot')
  await expect(page.getByRole('region', { name: 'Changes to f0000.txt' })).toContainText('edited after the crash')
})

test('a killed restore is not shown as done, outlasts Cancel, and rolls back', async ({ page, project, restarted }) => {
  // A window that was open during the kill has the write's row, but has not heard of the interruption.
  await page.route('**/v1/recovery/list', (route) => route.fulfill({ json: { ok: true, value: { interrupted: [] } } }))
  await page.goto(restarted.address)
  await expect(timelineRow(page, 'Restored files')).toContainText('Unfinished')
  await expect(page.getByRole('region', { name: 'Last write' })).toBeHidden()
  await page.unrouteAll()
  await page.reload()
  await expect(timelineRow(page, 'Restored files')).toContainText('Interrupted')
  await expect(page.getByRole('region', { name: 'Last write' })).toBeHidden()

  const dialog = page.getByRole('dialog', { name: 'Roll back the interrupted restore' })
  await page.getByRole('button', { name: 'Roll back…' }).click()
  await dialog.getByRole('button', { name: 'Cancel' }).click()
  expect(read(project, NAMES[0])).toContain('old')
  await page.getByRole('button', { name: 'Roll back…' }).click()
  await dialog.getByRole('button', { name: 'Roll back' }).click()
  await expect(dialog).toBeHidden({ timeout: 90_000 })
  await expect(offerIn(page)).toBeHidden()
  await expect(timelineRow(page, 'Restored files')).toContainText('Undone')
  expect(filesOf(project)).toEqual(version('new'))
})

test('a killed restore can be finished when no file is left to change', async ({ page, project, restarted }) => {
  await project.write(version('old'))
  await page.goto(restarted.address)
  await page.getByRole('button', { name: 'Finish…' }).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText('The files already match')
  await dialog.getByRole('button', { name: 'Finish' }).click()
  await expect(dialog).toBeHidden()
  await expect(offerIn(page)).toBeHidden()
  expect(await restarted.call('recovery/list')).toEqual({ interrupted: [] })
})

test.describe('a killed revert', () => {
  test.use({ write: 'revert' })

  test('is offered and finished as a restore is', async ({ page, project, restarted }) => {
    await page.goto(restarted.address)
    await expect(offerIn(page)).toContainText(`A revert was interrupted in ${project.folder}`)
    await expect(timelineRow(page, 'Reverted changes')).toContainText('Interrupted')
    await page.getByRole('button', { name: 'Finish…' }).click()
    const dialog = page.getByRole('dialog', { name: 'Finish the interrupted revert' })
    await dialog.getByRole('button', { name: 'Finish' }).click()
    await expect(page.getByRole('dialog')).toBeHidden({ timeout: 90_000 })
    await expect(offerIn(page)).toBeHidden()
    expect(filesOf(project)).toEqual(version('old'))
  })
})
