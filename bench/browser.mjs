// Chromium on the app's real window.
import fs from 'node:fs'
import { chromium } from '@playwright/test'
import config from '../e2e/chromium.mjs'

export const launchBrowser = () => chromium.launch(config)

/** Resolves, with the page's clock, once `text` is in `selector` and the frame that shows it has been drawn. */
export function painted(page, selector, text) {
  return page.evaluate(
    async ([within, wanted]) => {
      const frame = () => new Promise(requestAnimationFrame)
      const giveUpAt = performance.now() + 60_000
      while (![...document.querySelectorAll(within)].some((node) => node.textContent.includes(wanted))) {
        if (performance.now() > giveUpAt) throw new Error(`"${wanted}" was not drawn in ${within}`)
        await frame()
      }
      await frame()
      return performance.now()
    },
    [selector, text],
  )
}

/** Resolves with the page's clock at the click. */
export const click = (locator) =>
  locator.evaluate((node) => {
    const now = performance.now()
    for (const type of ['pointerdown', 'mousedown', 'click'])
      node.dispatchEvent(new MouseEvent(type, { bubbles: true }))
    return now
  })

/** Milliseconds from a click on `locator` until `text` is drawn. */
export async function timeToPaint(locator, selector, text) {
  const start = await click(locator)
  return (await painted(locator.page(), selector, text)) - start
}

/** The 95th percentile of frame times while the scroller around `locator` moves `pixels` a frame. */
export function scrollFrameP95(locator, pixels = 120) {
  return locator.evaluate(async (node, step) => {
    let scroller = node
    while (scroller.scrollHeight <= scroller.clientHeight + 100) scroller = scroller.parentElement
    const [frames, start] = [[], scroller.scrollTop]
    for (let last = await new Promise(requestAnimationFrame); frames.length < 150;) {
      scroller.scrollTop += step
      const now = await new Promise(requestAnimationFrame)
      frames.push(now - last)
      last = now
    }
    if (scroller.scrollTop - start < 1000) throw new Error('nothing scrolled')
    return frames.sort((a, b) => a - b)[Math.floor(frames.length * 0.95)]
  }, pixels)
}

/** Starts timing frames. The function it gives returns the longest since. */
export async function watchFrames(page) {
  const longest = await page.evaluateHandle(() => {
    const seen = { ms: 0, last: performance.now() }
    const tick = () => {
      seen.ms = Math.max(seen.ms, performance.now() - seen.last)
      seen.last = performance.now()
      requestAnimationFrame(tick)
    }
    tick()
    return seen
  })
  return () => longest.evaluate(({ ms }) => ms)
}

/** The proportional set size of the largest renderer process, which is the page's. */
export async function pageMemory(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo')
  const sizeOf = ({ id }) =>
    1024 * Number(/^Pss:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${id}/smaps_rollup`, 'utf8'))[1])
  return Math.max(...processInfo.filter(({ type }) => type === 'renderer').map(sizeOf))
}
