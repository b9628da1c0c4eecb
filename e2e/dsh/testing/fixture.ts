import { test as base, expect } from '@playwright/test'
import { controlApp } from './app.ts'
import { controlChat } from './chat.ts'
import { createMachine } from './machine.ts'
import { startModel } from './scripted-model.ts'

export { expect }

/** Each test has a machine of its own, on which nothing is paired or running yet. */
export const test = base.extend({
  model: async ({}, provide) => {
    const model = await startModel()
    await provide(model)
    model.stop()
  },
  machine: async ({ model }, provide) => {
    const machine = createMachine(model.url)
    await provide(machine)
    await machine.stopProcesses()
    // An app that the plugin started is no child of the test. One that the test started is gone already.
    await controlApp(machine)
      .kill()
      .catch((error) => expect(error.code).toBe('ESRCH'))
    machine.remove()
  },
  app: ({ machine }, provide) => provide(controlApp(machine)),
  chat: async ({ machine, model, page }, provide) => {
    const errors: string[] = []
    page.on('pageerror', (error) => errors.push(error.message))
    page.setDefaultTimeout(30_000)
    await provide(controlChat(machine, model, page))
    expect(errors).toEqual([])
  },
})
