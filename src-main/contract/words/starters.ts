/** What starts a turn that has no prompt, by DSH's name for it: in English, then in Chinese. */
export const STARTERS = new Map([
  ['subagent-settled', ['a subagent that finished', '已结束的子智能体']],
  ['subagent-report', ["a subagent's report", '子智能体的报告']],
  ['tool-jobs', ['a background job that finished', '已结束的后台任务']],
  ['schedule', ['a reminder', '定时提醒']],
  ['goal', ["the session's goal", '会话目标']],
  ['plugin', ['a plugin', '插件']],
  ['unknown', ['DSH', ' DSH ']],
])
