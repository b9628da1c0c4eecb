// Redraws the icons beside this file, and the installers' in build/: node src-main/desktop/icons/draw.mjs
import { fileURLToPath } from 'node:url'
import { chromium } from '@playwright/test'
import launchOptions from '../../../e2e/chromium.mjs'

const ARROW = 'M12.5 8.5 8 13l4.5 4.5M8.5 13H19a5.25 5.25 0 0 1 0 10.5h-5'
/** macOS tints a template image itself, so the states differ in shape as well as in colour. */
const LOOKS = {
  on: { colour: '#2f5fd8', path: ARROW },
  off: { colour: '#71717a', path: 'M12 10v12M20 10v12' },
  warning: { colour: '#c2610a', path: 'M16 8.5v9M16 23.4v.1' },
}

const stroke = (path, colour) =>
  `<path d="${path}" fill="none" stroke="${colour}" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"/>`
const tile = ({ colour, path }) => `<rect width="32" height="32" rx="8" fill="${colour}"/>${stroke(path, '#fff')}`
const template = ({ path }) =>
  `<mask id="m">${tile({ colour: '#fff', path: '' })}${stroke(path, '#000')}</mask><rect width="32" height="32" mask="url(#m)"/>`

/** `margin` is a share of the side. macOS expects a tenth, with the shadow in it. */
const appTile = (margin) => `
  <linearGradient id="g" x2="0" y2="1"><stop stop-color="#4f83f5"/><stop offset="1" stop-color="#2349b8"/></linearGradient>
  <filter id="s"><feDropShadow dx="0" dy=".35" stdDeviation=".4" flood-color="#0b1a4a" flood-opacity=".35"/></filter>
  <g transform="translate(${32 * margin} ${32 * margin}) scale(${1 - 2 * margin})">
    <rect width="32" height="32" rx="7.2" fill="url(#g)" filter="url(#s)"/>
    <g filter="url(#s)"><rect width="32" height="32" fill="none"/>${stroke(ARROW, '#fff')}</g>
  </g>`

const browser = await chromium.launch(launchOptions)
const page = await browser.newPage({ viewport: { width: 1100, height: 1100 } })

async function draw(name, size, shapes) {
  await page.setContent(`<svg width="${size}" height="${size}" viewBox="0 0 32 32">${shapes}</svg>`)
  const path = fileURLToPath(new URL(`${name}.png`, import.meta.url))
  await page.locator('svg').screenshot({ path, omitBackground: true })
}

await draw('app', 256, appTile(0.04))
await draw('../../../build/icon', 512, appTile(0.04))
await draw('../../../build/icon-mac', 1024, appTile(0.1))
for (const [name, look] of Object.entries(LOOKS)) {
  await draw(name, 32, tile(look))
  await draw(`${name}-template`, 32, template(look))
}
await browser.close()
