import type { Transaction } from '../../engine/store/database.ts'

/** Stands in a statement for a list of ids of any length. */
export const GIVEN = '(SELECT value FROM json_each($ids))'

export const given = (ids: readonly (string | null)[]): { $ids: string } => ({ $ids: JSON.stringify(ids) })

/** Runs the statements in order, each with `ids` for `GIVEN`. */
export async function runWithGiven(
  transaction: Transaction,
  ids: readonly string[],
  statements: readonly string[],
): Promise<void> {
  const parameters = given(ids)
  for (const statement of statements) await transaction.run(statement, parameters)
}
