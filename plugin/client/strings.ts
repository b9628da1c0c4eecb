import { type Language, PLAN_WORDS, type PlanWords } from '../../src-main/contract/words/plan.ts'
import type { Problem } from '../host/page-contract.ts'

export const en = {
  locale: 'en',
  rewind: 'Rewind',
  'rewind.title': 'Rewind to before turn {turn}',
  'rewind.title.snapshot': 'Rewind to this snapshot, before turn {turn}',
  'rewind.planning': 'Comparing your files with the snapshot…',
  'rewind.applying': 'Rewinding…',
  'rewind.conversation': 'Rewind conversation only',
  'rewind.files': 'Restore files only',
  revert: 'Revert',
  'revert.title': 'Revert turn {turn}',
  'revert.scope': 'Takes back only this turn. Later work and the conversation stay. You can undo this.',
  'revert.done': 'Turn {turn} is reverted',
  'revert.conflicts': 'Later work conflicts with this. Settle it in Turnback’s window, or leave those files out.',
  'revert.leave': 'Leave them out',
  reveal: 'Open in Turnback',
  'reveal.protection': 'Open Protection',
  'reveal.review': 'Review',
  'reveal.shown': 'Turnback’s window now shows this.',
  'reveal.no-window': 'No window is open. Run “turnback open”: its address leads here.',
  cancel: 'Cancel',
  close: 'Close',
  retry: 'Try again',

  'turn.started': 'Started by {by}',
  'turn.saving': 'Taking a snapshot…',
  'turn.unprotected': 'Unprotected: {reason}.',
  'losses.below': 'Something was lost in the turn below.',
  'turn.partial': 'Partly protected: ignored or outside files may have changed without a saved copy.',
  'turn.unknown': 'Protection unknown: Turnback is not connected.',
  'gap.not-paired': 'DSH was not paired with Turnback',
  'gap.revoked': 'the pairing had been revoked',
  'gap.quit': 'Turnback had been quit',
  'gap.not-running': 'Turnback could not be started',
  'gap.update-app': 'Turnback needed an update',
  'gap.update-plugin': 'the plugin needed an update',

  'scope.both':
    'The conversation continues in a new branch, and this session is kept whole. Your files are saved first, so you can undo this.',
  'scope.files': 'The conversation stays as it is. Your files are saved first, so you can undo this.',
  'scope.no-branch':
    'This DSH cannot branch the conversation, so only the files go back. They are saved first, so you can undo this.',
  'scope.conversation':
    'Your files stay as they are. The conversation continues in a new branch, and this session is kept whole.',
  'scope.nothing': 'This turn has no snapshot, and this DSH cannot branch the conversation.',
  'plan.files': 'Files that will change',
  'plan.only-session': 'The work of others is kept. Choose “All changes” to take it back too.',
  'plan.nothing': 'No files will change.',
  'plan.more': 'Show more ({count} left)',
  'plan.unfold': 'Show',
  'plan.fold': 'Hide',
  'plan.refused': 'Cannot be restored ({count})',
  'plan.skipped': 'Left as they are ({count})',
  'count.path': '1 path',
  'count.paths': '{count} paths',
  'action.restore': 'Restore',
  'action.delete': 'Delete',
  'action.conflict': 'Conflict',

  'done.title': 'Rewound to before turn {turn}',
  'done.title.step': 'Rewound to before step {step} of turn {turn}',
  'done.nothing': 'Nothing was changed',
  'done.partly': 'Finished, with problems',
  'bar.partly': '{title}, but some paths failed',
  'bar.unfinished': 'The rewind to before turn {turn} is unfinished',
  'revert.partly': 'Turn {turn} is reverted in part',
  'done.failed': 'Not restored ({count})',
  'done.not-opened': 'The session did not open. Reload the page and pick it in the sidebar.',

  edit: 'Edit and retry',
  'edit.label': 'Prompt to send',
  'edit.send': 'Rewind and send',
  'edit.unsent': 'Your prompt was not sent. It is kept here, and in the composer if that was empty.',
  'choose.scope': 'What goes back',
  'choose.all': 'All changes',
  'stop.about':
    'An agent is still working in this folder. Going on stops every turn, background job and subagent here.',
  'stop.rewind': 'Stop everything and rewind',
  'stop.revert': 'Stop everything and revert',
  'stop.send': 'Stop everything, rewind and send',
  'stop.restore': 'Stop everything and restore',
  'done.not-carried':
    'Subagents that could not be carried into the branch: {names}. They stay in the original session.',
  restore: 'Restore this snapshot',
  undo: 'Undo rewind',
  'undo.action': 'Undo',
  'undo.done': 'Undone',
  'undo.scope':
    'You return to the session that the rewind left, and nothing is deleted from DSH. Edits made since are saved first.',
  dismiss: 'Dismiss',
  busy: 'Working…',
  turn: 'Turn {turn}',
  list: 'Snapshots',
  'list.label': 'Name (optional)',
  'list.take': 'Take snapshot',
  'list.taken': 'Snapshot taken.',
  'list.none': 'No snapshots yet.',
  'list.manual': 'Manual',
  'list.baseline': 'Protection started',
  'list.delete': 'Delete “{name}”? Turnback keeps it for {days} more days.',
  'list.deleted': 'Deleted.',
  'list.rescues': 'Rescues ({count})',
  'list.rescues.about': 'Each holds your files from just before Turnback changed them. Only files go back.',
  'list.rescue': 'Before a change to the files',
  'list.rescue.restore': 'Before a restore',
  'list.rescue.rewind': 'Before a rewind',
  'list.rescue.undo': 'Before an undo',
  'list.rescue.revert': 'Before a revert',
  'list.sessions': 'Protected turns per session',
  'list.sessions.about':
    'Only the turns that a session ran itself count, and it keeps its newest {limit}. You can change that in Turnback’s settings.',
  'list.this-session': 'This session',
  'list.untitled': 'Untitled session',
  'list.turns.one': '1 turn',
  'list.turns': '{count} turns',
  'list.snapshots.one': '1 snapshot',
  'list.snapshots': '{count} snapshots',
  'list.back': 'Back to snapshots',
  'list.unprotected': 'Unprotected paths ({count})',
  'list.status': 'Connected · {size} of {limit} used',
  'list.damaged': 'Some stored content is damaged. Run “turnback verify”.',
  cleanup: 'Clean up',
  'cleanup.ask': 'Snapshots past their retention, in all workspaces: {count}.',
  'cleanup.frees': 'About {size} to free.',
  'cleanup.done': 'Snapshots removed: {count}. Freed {size}.',
  'cleanup.about': 'Frees the space of old snapshots, and finds those of deleted sessions.',
  'cleanup.old': 'Old snapshots',
  'orphans.title': 'Sessions that DSH no longer has',
  'orphans.none': 'None of them has a snapshot to delete.',
  'orphans.about':
    'Turnback keeps deleted snapshots for {days} more days. Until then, pinning one in its window brings it back.',
  'orphans.delete': 'Delete their snapshots',
  'orphans.done': 'Snapshots deleted: {count}. Their space returns after {days} days.',
  'orphans.passed': 'Snapshots that were needed again, or had gone already: {count}.',
  'orphans.unreachable': 'No DSH answered for {homes}, so the sessions there were not checked.',

  interrupted: 'Interrupted restores',
  'interrupted.about': 'Turnback stopped part-way, so these folders may mix old and new files.',
  'interrupted.none': 'None. A restore that is cut short is offered here, to finish or roll back.',
  'interrupted.loading': 'Checking…',
  'interrupted.unknown': 'Unknown until Turnback is connected.',
  'interrupted.restore': 'Restore of files',
  'interrupted.rewind': 'Rewind of a turn',
  'interrupted.undo': 'Undo of a restore',
  'interrupted.revert': 'Revert of changes',
  'recover.applying': 'Restoring…',
  'recover.finish': 'Finish',
  'recover.finish.title': 'Finish the interrupted {what}',
  'recover.finish.scope': 'Your files are saved first, with any edits made since the interruption.',
  'recover.branch.scope':
    'The conversation continues in the rewind’s branch. Your files are saved first, with any edits made since the interruption.',
  'recover.finish.done': 'The {what} is finished',
  'recover.rollback': 'Roll back',
  'recover.rollback.title': 'Roll back the interrupted {what}',
  'recover.rollback.scope':
    'The files return to how they were before it began. They are saved first, with any edits made since the interruption.',
  'recover.rollback.done': 'The {what} is rolled back',
  'recover.unfinished': 'The {what} is still unfinished',

  'problem.not-paired': 'Not paired. Run “turnback pair”, or paste a pairing code in Settings › Turnback.',
  'problem.revoked': 'The pairing was revoked. Pair again to protect new turns.',
  'problem.quit': 'Turnback was quit. Open it again to protect and rewind turns.',
  'problem.not-running': 'Turnback is not running.',
  'problem.not-answering': 'Turnback is not answering.',
  'problem.update-app': 'Turnback is older than this plugin. Update Turnback.',
  'problem.update-plugin': 'This plugin is older than Turnback. Run “turnback pair”, restart DSH and reload this tab.',
  'problem.other-project': 'The folder now holds another project, so nothing was written.',
  'problem.plan-stale':
    'Files changed after the preview, so nothing was written. Check this new preview, and untick any file that keeps changing.',
  'problem.plan-expired': 'The preview had expired, so nothing was written. Check this new preview.',
  'problem.agent-working': 'An agent is still working in this folder. Stop it or let it finish, then try again.',
  'problem.cut-short': 'Turnback stopped part-way, so some files may be restored already. This is what is left.',
  'problem.nothing-to-recover': 'That restore has been finished or rolled back already.',
  'problem.branch-failed': '{message}',
  'problem.privacy-denied': '{message}',
  'problem.missing-folder': '{message}',
  'problem.bad-code': 'That is not a pairing code. A code starts with “TB-”.',
  unanswered:
    'This page lost its connection to DSH, which may have done this already. Confirming again will not do it twice.',
  'problem.dsh-unreachable': 'This page lost its connection to DSH. Try again once DSH is back.',
  'problem.other': '{message}',

  logs: 'Old logs',
  'logs.about':
    'Repairs sessions that an early dsh-filesnap left unreadable. No message changes. It cannot help on DSH 0.1.5 or later.',
  'logs.scan': 'Scan logs',
  'logs.migrate': 'Back up and migrate',
  'logs.none': 'Nothing needs migrating.',
  'logs.confirm': 'Stop any other DSH first.',
  'logs.expired': 'Expired. Scan again.',
  'logs.ready': 'Ready to migrate.',
  'logs.migrated': 'Migrated. The backup is beside its log.',
  'logs.loaded': 'Skipped: it is open. Restart DSH and scan again.',
  'logs.superseded': 'Skipped: a newer DSH reads another log.',
  'logs.truncated': 'Skipped: its end is cut off.',
  'logs.damaged': 'Skipped: it is damaged.',
  'logs.changed': 'Skipped: it changed after the scan.',
  'logs.other': 'Not migrated.',

  'link.on': 'Connected. Each turn gets a snapshot before it starts.',
  'link.some': 'Connected, but snapshots before turns are turned off for some workspaces in Turnback’s settings.',
  'link.off': 'Connected, but snapshots before turns are turned off in Turnback’s settings.',
  'link.connecting': 'Connecting…',
  'settings.about': 'Keeps the history of your workspace, and rewinds files and conversation together.',
  'settings.connection': 'Connection',
  'settings.start': 'Start Turnback',
  'settings.code': 'Pairing code',
  'settings.code-help': 'Get a code in Turnback’s window and paste it here. Each code works once.',
  'settings.pair': 'Pair',
  'settings.paired': 'Paired.',
  'settings.code-refused': 'That code was used, has expired, or its Turnback is no longer running. Get a new one.',
}

export type Key = keyof typeof en
export type Dictionary = Readonly<Record<Key, string>>
export type Translate = (key: Key, values?: Readonly<Record<string, string | number>>) => string

/** For codes that come from the app, which may be newer than the plugin. */
export const isKey = (key: string): key is Key => Object.hasOwn(en, key)

/** A refusal with no translation of its own is shown in the app's words, which name its cause. */
export function describeProblem(t: Translate, { code, message }: Problem): string {
  const key = `problem.${code}`
  return isKey(key) ? t(key, { message }) : t('problem.other', { message })
}

export const languageOf = (t: Translate): Language => (t('locale') === 'en' ? 'en' : 'zh')

export const planWords = (t: Translate): PlanWords => PLAN_WORDS[languageOf(t)]

/** It starts at KiB, which reads the same in both languages. */
export function sizeOf(bytes: number): string {
  const power = bytes < 2 ** 20 ? 1 : bytes < 2 ** 30 ? 2 : 3
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${' KMG'[power]}iB`
}
