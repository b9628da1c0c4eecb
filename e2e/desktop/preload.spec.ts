// The built preload, in Chromium, with only Electron's messaging faked.
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { startApp } from '../browser/testing/running-app.ts'

test('the preload carries preferences and lets the page reveal a workspace', async ({ page }) => {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'turnback-preload-')))
  const workspace = join(scratch, 'project')
  fs.mkdirSync(workspace)
  const app = await startApp(scratch)
  try {
    await app.call('workspaces/add', { path: workspace })
    await page.addInitScript(`{
      window.sent = []
      const require = () => ({
        contextBridge: { exposeInMainWorld: (name, bridge) => (window[name] = bridge) },
        ipcRenderer: {
          sendSync: () => ({ kept: 'yes' }),
          send: (...message) => sent.push(message),
          invoke: async (...message) => void sent.push(message),
        },
      })
      ${fs.readFileSync(new URL('../../out/preload/index.cjs', import.meta.url), 'utf8')}
    }`)
    await page.goto(app.address)
    await page.getByRole('button', { name: 'Show in folder' }).first().click()
    await expect(page.getByRole('dialog')).toContainText('nothing to show')
    await page.evaluate(() => localStorage.setItem('new', 'too'))
    await expect
      .poll(() => page.evaluate('sent'))
      .toEqual(
        expect.arrayContaining([
          ['turnback:reveal', workspace],
          ['turnback:save-preferences', expect.objectContaining({ kept: 'yes', new: 'too' })],
        ]),
      )
  } finally {
    await app.stop()
    fs.rmSync(scratch, { recursive: true, force: true })
  }
})
