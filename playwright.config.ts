import { defineConfig } from '@playwright/test'
import launchOptions from './e2e/chromium.mjs'

export default defineConfig({
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  expect: { timeout: 20_000 },
  use: {
    locale: 'en-US',
    viewport: { width: 1360, height: 860 },
    screenshot: 'only-on-failure',
    launchOptions,
  },
  projects: [
    { name: 'browser', testDir: 'e2e/browser', timeout: 120_000 },
    { name: 'crash', testDir: 'e2e/crash', timeout: 900_000 },
    { name: 'desktop', testDir: 'e2e/desktop', timeout: 120_000 },
    { name: 'disk', testDir: 'e2e/disk', timeout: 240_000 },
    { name: 'dsh', testDir: 'e2e/dsh', timeout: 300_000 },
    { name: 'package', testDir: 'e2e/package', timeout: 1_200_000 },
  ],
})
