import { text as readAll } from 'node:stream/consumers'
import type { Command } from 'commander'
import { Refused } from '../../contract/refusal.ts'
import type { Forgetting, TextForgetting } from '../../contract/storage.ts'
import { counted } from '../../contract/words/amounts.ts'
import { REPAIR_WORDS } from '../../contract/words/repair.ts'
import { REPOSITORY_WORDS } from '../../contract/words/repositories.ts'
import { toPlanPath } from '../../engine/disk/typed-path.ts'
import { confirm } from '../confirm.ts'
import { type Context, notEmpty } from '../context.ts'
import { section } from '../output.ts'
import type { Owner } from '../owner.ts'

interface ForgetOptions {
  readonly text?: string
  readonly lift?: true
  readonly gitCopies?: true
  readonly dryRun?: true
  readonly yes?: true
}

type Verb = 'Would forget' | 'This forgets' | 'Forgot'

/** A path or a text. */
interface Subject<Result> {
  readonly preview: (owner: Owner) => Promise<Result>
  readonly apply: (owner: Owner) => Promise<Result>
  readonly lift: (owner: Owner) => Promise<null>
  readonly describe: (verb: string, result: Result) => string[]
  readonly lifted: { readonly name: string; readonly value: object }
}

export function addForgetCommand(program: Command, context: Context): void {
  program
    .command('forget')
    .description('remove a file, a folder or a text, such as a leaked secret, from all history, and store it no more')
    .argument('[path]', 'the file or folder to remove from the history; it stays on disk', notEmpty)
    .option('--text <text>', 'forget this text everywhere; - reads it from stdin, so that no shell remembers it')
    .option('--git-copies', 'also delete the copies that Turnback keeps of git repositories that may hold it')
    .option('--dry-run', 'show what would be removed and change nothing')
    .option('-y, --yes', 'go ahead without asking')
    .option('--lift', 'let new snapshots store a forgotten path or text again; what was removed stays gone')
    .action(async (typed: string | undefined, options: ForgetOptions, command: Command) => {
      if (typed !== undefined && options.text === undefined)
        return run(context, pathSubject(context, typed, options), options)
      if (typed !== undefined || options.text === undefined) return command.error('error: name either a path or --text')
      const { forgettableText } = await import('../../contract/routes/storage.ts')
      const { data, error } = forgettableText.safeParse(
        options.text === '-' ? await readAll(process.stdin) : options.text,
      )
      return error
        ? command.error(`error: the text ${error.issues[0]?.message}`)
        : run(context, textSubject(data, options), options)
    })
}

async function run<Result extends Pick<Forgetting, 'gitCopies' | 'setAside'>>(
  context: Context,
  subject: Subject<Result>,
  { lift, dryRun, yes, gitCopies }: ForgetOptions,
): Promise<void> {
  const { lifted } = subject
  const describe = (verb: Verb, result: Result): string[] => [
    ...subject.describe(verb, result),
    ...describeGitCopies(verb, result.gitCopies, gitCopies),
    ...section(REPAIR_WORDS.en.mayHold, result.setAside ?? []),
  ]
  if (lift) {
    if (!dryRun) await context.withOwner(subject.lift)
    return context.report(lifted.value, () => [
      `${lifted.name} ${dryRun ? 'would be' : 'is'} protected from the next snapshot on.`,
    ])
  }
  if (dryRun || !yes) {
    const preview = await context.withOwner(subject.preview)
    if (dryRun) return context.report(preview, () => describe('Would forget', preview))
    context.show(describe('This forgets', preview))
    await confirm('It cannot be undone. Go ahead?')
  }
  const forgotten = await context.withOwner(subject.apply)
  context.report(forgotten, () => describe('Forgot', forgotten))
}

function pathSubject(context: Context, typed: string, { gitCopies }: ForgetOptions): Subject<Forgetting> {
  const path = toPlanPath(context.workspace(), process.cwd(), typed)
  if (path === '') throw new Refused('bad-request', 'Name a file or folder, not a whole workspace.')
  const request = { workspace: context.workspace(), path, gitCopies }
  return {
    preview: ({ call }) => call('forget/preview', request),
    apply: ({ call }) => call('forget/apply', request),
    lift: ({ call }) => call('forget/lift', request),
    describe: describePath,
    lifted: { name: path, value: { path } },
  }
}

const textSubject = (text: string, { gitCopies }: ForgetOptions): Subject<TextForgetting> => ({
  preview: ({ call }) => call('forget/text/preview', { text }),
  apply: ({ call }) => call('forget/text/apply', { text, gitCopies }),
  lift: ({ call }) => call('forget/text/lift', { text }),
  describe: describeText,
  lifted: { name: 'What holds that text', value: {} },
})

const describeRecords = (count: number): string => `${counted(count, 'place')} in prompts, commands, titles and labels`
const describeFiles = (files: Forgetting['copies']): string[] =>
  files.map(({ path, workspace }) => `${path} in ${workspace}`)

/** An older app, still running after an update, names none. */
function describeGitCopies(verb: Verb, copies: Forgetting['gitCopies'] = [], drops = false): string[] {
  if (copies.length === 0) return []
  const { mayHold, dropped, afterDropping } = REPOSITORY_WORDS.en.forgetting
  const heading = !drops ? mayHold : verb === 'Forgot' ? dropped : 'Every copy of these repositories goes too:'
  return [...section(heading, describeFiles(copies)), drops ? afterDropping : 'They stay, unless you add --git-copies.']
}

const describePath = (verb: string, { path, unit, versions, formerNames, records, copies }: Forgetting): string[] => [
  `${verb} ${counted(versions, 'stored version')} of ${path}.`,
  ...(unit ? [`That includes all of the database ${unit}, whose files are of use only together.`] : []),
  ...section('That includes its versions under these earlier names:', formerNames),
  ...(records > 0 ? [`${verb} the keys from it that are quoted in ${describeRecords(records)}.`] : []),
  ...section(
    'These paths held the same content, or may be its earlier names. They stay until you forget them too:',
    describeFiles(copies),
  ),
  'To take a secret out of other files and of every prompt as well, use "turnback forget --text".',
]

const describeText = (verb: string, { versions, files, records, keptIn }: TextForgetting): string[] => [
  `${verb} the text in ${counted(versions, 'stored version')}, and in ${describeRecords(records)}.`,
  ...(versions + records === 0 ? ['If you expected it there, check how it is spelt.'] : []),
  ...section(
    'A version that holds it is removed whole, and cannot be restored. These files have some:',
    describeFiles(files),
  ),
  ...section('It stays in these names and ignore files:', keptIn),
  'A file on disk is left as it is, and is unprotected for as long as it holds the text.',
]
