import type { UseQueryOptions } from '@tanstack/react-query'
import { NOW } from '../../src-main/contract/history.ts'
import type { Input, Output } from '../../src-main/contract/routes/index.ts'
import { call } from '../api/client.ts'

/** These answers reach up to the present, so they go out of date whenever a comparison with now does. */
export function upToNow<Name extends 'tree' | 'files/history' | 'blame'>(
  name: Name,
  input: Input<Name>,
): UseQueryOptions<Output<Name>> {
  return { queryKey: [name, { input, to: NOW }], queryFn: ({ signal }) => call(name, input, { signal }) }
}
