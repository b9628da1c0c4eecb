// What a tool call is to Turnback: whether it can write, and the words that name it.
import type { ToolCall } from './types.ts'

/** These change no file, or only hold or await other calls, which are reported themselves. Any other tool may write. */
const HARMLESS =
  /^(read(_image)?|glob|grep|web_(search|fetch)|skill|todo_write|ask_user_question|exit_plan_mode|job_(output|list|kill)|(get|create|update)_goal|subagent(_fork)?|send_message|(interrupt|wait)_agent|list_agents|schedule_(create|delete|list|update)|report|workflow|ralph|run_code)$/

const TELLING_ARGUMENTS = ['file_path', 'pattern', 'path', 'command', 'description', 'query', 'url']

export interface CallSummary {
  readonly tool: string
  readonly command: string
  readonly writes: boolean
}

export function summarize({ name = '', arguments: given }: ToolCall): CallSummary {
  const input = (given ?? {}) as Record<string, unknown>
  const values = TELLING_ARGUMENTS.map((key) => input[key])
  const isView = name === 'str_replace_editor' && input.command === 'view'
  return {
    tool: name.slice(0, 200),
    command: values.find((value) => typeof value === 'string')?.slice(0, 1000) ?? '',
    writes: !isView && !HARMLESS.test(name),
  }
}
