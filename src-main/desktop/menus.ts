import type { MenuItemConstructorOptions as Item } from 'electron'
import type { Protection } from './protection.ts'
import type { Strings } from './strings.ts'

export interface MenuState {
  readonly t: Strings
  readonly platform: NodeJS.Platform
  readonly protection: Protection
  /** Null where the system does not offer it. */
  readonly startsAtLogin: boolean | null
  open(): void
  setStartsAtLogin(wanted: boolean): void
  quit(): void
}

const LINE: Item = { type: 'separator' }

/** Electron's own labels for its roles are English only. */
const roleItems = (t: Strings, ...roles: (keyof Strings['roles'])[]): Item[] =>
  roles.map((role) => ({ role, label: t.roles[role] }))

const loginItems = ({ t, startsAtLogin, setStartsAtLogin }: MenuState): Item[] =>
  startsAtLogin === null
    ? []
    : [
        {
          label: t.startAtLogin,
          type: 'checkbox',
          checked: startsAtLogin,
          click: () => setStartsAtLogin(!startsAtLogin),
        },
      ]

export const editMenu = (t: Strings): Item[] => roleItems(t, 'cut', 'copy', 'paste', 'selectAll')

export function applicationMenu(state: MenuState): Item[] {
  const { t } = state
  const mac = state.platform === 'darwin'
  return [
    {
      label: mac ? 'Turnback' : t.file,
      submenu: [
        ...roleItems(t, 'about'),
        ...loginItems(state),
        ...(mac ? [LINE, ...roleItems(t, 'hide', 'hideOthers')] : []),
        LINE,
        { label: t.quit, accelerator: 'CmdOrCtrl+Q', click: state.quit },
      ],
    },
    { label: t.edit, submenu: [...roleItems(t, 'undo', 'redo'), LINE, ...editMenu(t)] },
    { label: t.view, submenu: roleItems(t, 'reload', 'resetZoom', 'zoomIn', 'zoomOut', 'togglefullscreen') },
    { label: t.window, submenu: roleItems(t, 'minimize', 'close') },
  ]
}

export const trayMenu = (state: MenuState): Item[] => [
  { label: state.t.protection[state.protection], enabled: false },
  LINE,
  { label: state.t.open, click: state.open },
  ...loginItems(state),
  LINE,
  { label: state.t.quit, click: state.quit },
]
