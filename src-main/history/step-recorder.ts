import { Refused } from '../contract/refusal.ts'
import type { Handlers } from '../contract/routes/index.ts'
import type { stepRoutes } from '../contract/routes/steps.ts'
import type { TurnPlace } from '../contract/steps.ts'
import { announce, type Engine } from '../engine/engine.ts'
import type { Transaction } from '../engine/store/database.ts'
import { getSession } from './sessions.ts'
import { coverageOf, endStep, insertStep, lowerCoverage, pointAt, publicStep, stepsOf } from './steps.ts'
import { excerptOf, findTurn, resolveTurn, type StoredTurn, unknownTurn } from './turns.ts'

type Recording = (transaction: Transaction, turn: StoredTurn, point: string) => Promise<void>

export function stepHandlers(engine: Engine): Handlers<keyof typeof stepRoutes> {
  const { db, workspaces } = engine

  async function capture(place: TurnPlace, deadline: number, record: Recording): Promise<null> {
    const turn = await findTurn(db, place.session, place.turn)
    if (!turn) throw unknownTurn(place.turn)
    if (turn.before === null) throw new Refused('turn-unprotected', 'A turn with no snapshot has no steps.')
    const tracker = await workspaces.get(turn.workspace)
    try {
      await tracker.exclusive(async () => {
        const { seq, readAt } = await tracker.scan({ isQuick: true })
        if (readAt > deadline) throw new Refused('late', 'The files were not saved before the tool call began.')
        await db.write(async (transaction) => record(transaction, turn, await pointAt(transaction, turn, seq)))
      })
    } catch (error) {
      await db.write((transaction) => lowerCoverage(transaction, turn, 'missed'))
      throw error
    } finally {
      announce(engine, tracker.id)
    }
    return null
  }

  return {
    async 'steps/list'(input) {
      const turn = await resolveTurn(db, await getSession(db, input.session), input.turn)
      return { steps: (await stepsOf(db, turn)).map(publicStep), coverage: await coverageOf(db, turn) }
    },

    'steps/start': ({ call, tool, command, subagent = null, writes, deadline, ...place }) =>
      capture(place, deadline, (transaction, turn, before) =>
        insertStep(transaction, turn, {
          call,
          tool,
          command: excerptOf(command),
          subagent,
          writes: writes ? 1 : 0,
          before,
        }),
      ),

    'steps/end': ({ call, doubt = null, ...place }) =>
      capture(place, Infinity, (transaction, turn, after) => endStep(transaction, turn, call, after, doubt)),
  }
}
