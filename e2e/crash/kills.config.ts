import { defineConfig } from '@playwright/test'

export default defineConfig({ testMatch: 'kills.ts', timeout: 0, reporter: 'list' })
