// Another plugin, which injects `turnback`. Its command `/consume [method, ...arguments]` answers with the result.
export const name = 'consumer'
export const inject = ['turnback', 'commands']

export function apply(ctx) {
  ctx.commands.register({
    name: 'consume',
    description: 'Calls ctx.turnback',
    input: { hint: 'JSON' },
    async handler({ rawInput }) {
      const [method, ...args] = JSON.parse(rawInput)
      return { kind: 'success', text: JSON.stringify(await ctx.turnback[method](...args)) }
    },
  })
}
