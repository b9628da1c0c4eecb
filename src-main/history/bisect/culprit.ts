import type { Culprit } from '../../contract/bisect.ts'
import type { Parsed } from '../../contract/routes/index.ts'
import { turnsOfAuthor } from '../../contract/steps.ts'
import type { Engine } from '../../engine/engine.ts'
import { getSnapshot } from '../../engine/store/snapshots.ts'
import { stretchesBetween } from '../authors/stretches.ts'
import { stepsOf } from '../records/steps.ts'
import { turnsOfWorkspace } from '../records/turns.ts'

export async function findCulprit({ db, workspaces }: Engine, request: Parsed<'bisect/culprit'>): Promise<Culprit> {
  const { id } = await workspaces.get(request.workspace)
  const [good, bad] = [await getSnapshot(db, id, request.good), await getSnapshot(db, id, request.bad)]
  const authors = (await stretchesBetween(db, id, good.seq, bad.seq)).map(({ author }) => author)
  const places = authors.flatMap(turnsOfAuthor)
  const [turn, another] = (await turnsOfWorkspace(db, id)).filter((each) =>
    places.some((place) => place.session === each.session && place.turn === each.turn),
  )
  if (!turn || another) return { turn: null, step: null, authors }
  const [author] = authors
  const number = authors.length === 1 && author && 'step' in author ? author.step : undefined
  const step = (await stepsOf(db, turn)).find((each) => each.number === number)
  return {
    turn: { session: turn.session, turn: turn.turn, prompt: turn.prompt },
    step: step ? { number: step.number, tool: step.tool, command: step.command } : null,
    authors,
  }
}
