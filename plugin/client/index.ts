// The browser half of the plugin: it puts each control in its place in DSH's page.
import { createElement } from 'react'
import { contain, DshPage } from './dsh.ts'
import type { PageContext } from './dsh.ts'
import { Host } from './host.ts'
import { RewindDialog } from './rewind-dialog.tsx'
import { RewindFlow } from './rewind-flow.ts'
import { SettingsSection } from './settings-section.tsx'
import { SnapshotButton } from './snapshot-list.tsx'
import { zh } from './strings-zh.ts'
import { en } from './strings.ts'
import styles from './styles.css?inline'
import { turnPicker } from './turn-picker.ts'
import { TurnRow } from './turn-row.tsx'
import { UndoBar } from './undo-bar.tsx'

export const inject = ['slots', 'locale', 'connection', 'sessions']

function attach(dsh: DshPage): void {
  const host = new Host(dsh)
  const flow = new RewindFlow(host, dsh)
  dsh.addDictionaries({ en, zh })
  dsh.whileLoaded(() => {
    const sheet = Object.assign(document.createElement('style'), { textContent: styles })
    document.head.append(sheet)
    return () => sheet.remove()
  })
  dsh.whileLoaded(() => {
    const watching = new AbortController()
    void host.watch(watching.signal)
    return () => watching.abort()
  })
  dsh.addOverlay((props) => createElement(RewindDialog, { ...props, host, flow }))
  dsh.addSettingsSection((props) => createElement(SettingsSection, { ...props, host, flow }))
  dsh.addToHeader((props) => createElement(SnapshotButton, { ...props, host, flow }))
  dsh.addAboveComposer((props) => createElement(UndoBar, { ...props, host, flow }))
  dsh.addPicker('rewind', turnPicker({ t: dsh.translator(), host, flow }))
  dsh.addToEveryTurn((props) => createElement(TurnRow, { ...props, host, flow }))
}

export function apply(ctx: PageContext): void {
  contain(() => attach(new DshPage(ctx)))
}
