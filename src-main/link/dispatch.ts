import { type Handlers, type Output, type Parsed, type RouteName, routes } from '../contract/routes/index.ts'
import { parseRequest } from './validation.ts'

/** The one way to a handler, for a request over HTTP and for a command that owns the store itself. */
export async function dispatch<Name extends RouteName>(
  handlers: Handlers<Name>,
  name: Name,
  input: unknown,
): Promise<Output<Name>> {
  return handlers[name](parseRequest(routes[name].input, input) as Parsed<Name>)
}
