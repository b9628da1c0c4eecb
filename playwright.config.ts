import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { defineConfig } from '@playwright/test'

const folders = (process.env.PATH ?? '').split(delimiter)
/** Where there is none, Playwright looks for its own and says how to install it. */
const chromium =
  process.env.CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((file) => existsSync(file))

export default defineConfig({
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  expect: { timeout: 20_000 },
  use: {
    locale: 'en-US',
    viewport: { width: 1360, height: 860 },
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: chromium,
      args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
    },
  },
  projects: [
    { name: 'browser', testDir: 'e2e/browser', timeout: 120_000 },
    { name: 'dsh', testDir: 'e2e/dsh', timeout: 300_000 },
  ],
})
