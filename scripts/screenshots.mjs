// Takes the README's screenshots of the real window, on the sample project. Run `npm run screenshots`.
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { launchBrowser } from '../bench/browser.mjs'
import { startTurnback } from '../bench/turnback.mjs'

const IMAGES = join(import.meta.dirname, '../docs/images')

const LANGUAGES = {
  en: { locale: 'en-US', sample: /sample/i, first: 'Add discount codes', last: 'Clean up anything', rewind: 'Rewind…' },
  zh: { locale: 'zh-CN', sample: /示例/, first: '给购物车加上优惠码', last: '把用不到的东西', rewind: '回退…' },
}

const browser = await launchBrowser()
fs.mkdirSync(IMAGES, { recursive: true })
for (const [language, words] of Object.entries(LANGUAGES)) {
  const scratch = fs.mkdtempSync(join(tmpdir(), 'turnback-screenshots-'))
  const app = await startTurnback(scratch, join(scratch, 'data'))
  const page = await browser.newPage({
    locale: words.locale,
    viewport: { width: 1280, height: 760 },
    deviceScaleFactor: 1.5,
  })
  const row = (prompt) => page.getByRole('option').filter({ hasText: prompt })
  const shoot = async (name, colorScheme) => {
    await page.emulateMedia({ colorScheme })
    await page.mouse.move(0, 0)
    await page.screenshot({ path: join(IMAGES, `${name}-${language}.png`), animations: 'disabled' })
  }

  await page.goto(app.command('open').address)
  await page.getByRole('button', { name: words.sample }).first().click()
  await row(words.first).click()
  await page.locator('.diff-added').first().waitFor()
  await row(words.last).getByText('+2').waitFor()
  await shoot('timeline', 'light')
  await row(words.last).click()
  await page.getByRole('button', { name: words.rewind }).click()
  await page.getByRole('dialog').getByText('teas.csv').first().waitFor()
  await shoot('rewind', 'dark')

  const [sample] = (await app.call('workspaces/list', {})).workspaces
  await app.stop()
  for (const folder of [scratch, join(sample.path, '..')]) fs.rmSync(folder, { recursive: true })
}
await browser.close()
