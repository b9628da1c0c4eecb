import { expect, it } from 'vitest'
import { branchTitle } from './make-branch.ts'

it("replaces a branch's number instead of piling up marks", () => {
  expect(branchTitle(branchTitle('Fix the cart', 1), 2)).toBe('↶2 Fix the cart')
})

it("keeps a title within DSH's 80 bytes without splitting a character", () => {
  expect(branchTitle('😀'.repeat(40), 1)).toBe(`↶1 ${'😀'.repeat(18)}`)
})
