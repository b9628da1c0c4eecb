import { FileText, FolderOpen, History, Languages, Undo2, UserPen } from 'lucide-react'
import { type ReactNode, use } from 'react'
import { ENCODINGS } from '../../../src-main/contract/diff.ts'
import { type Change, isFolderChange } from '../../../src-main/contract/files.ts'
import { ancestorsOf, isOutside } from '../../../src-main/contract/paths.ts'
import { MenuCheck, MenuItem, MenuSeparator, Submenu } from '../../ui/menu.tsx'
import { openBlame } from '../blame/blame-dialog.tsx'
import { useStrings as useBlameStrings } from '../blame/strings.ts'
import { imageTypeOf } from '../diff/image-view.tsx'
import { ENCODING_NAMES, pickForAllVersions, useEncodings } from '../diff/preferences.ts'
import { useStrings as useDiffStrings } from '../diff/strings.ts'
import { useStrings as useFileStrings } from '../files/strings.ts'
import type { Revealer } from '../workspaces/reveal-button.tsx'
import { Send } from './commands.ts'
import { useStrings } from './strings.ts'

interface FileMenuProps {
  readonly workspace: string
  /** The later end of the span. */
  readonly snapshot: string
  readonly change: Change
  readonly isTicked: boolean
  readonly asText: boolean
  readonly revealer: Revealer | undefined
  readonly onRestore: (paths: readonly string[]) => void
  readonly onOpen: (view: 'history' | 'whole') => void
}

/** The items of one file's menu. */
export function FileMenu(props: FileMenuProps): ReactNode {
  const { workspace, snapshot, change, isTicked, asText, revealer, onRestore, onOpen } = props
  const t = useStrings()
  const { encodingOfAll, showSource } = useDiffStrings()
  const { history } = useFileStrings()
  const { blame } = useBlameStrings()
  const send = use(Send)
  const { path, before, after } = change
  const fileKey = `${workspace}/${path}`
  const picked = useEncodings((encodings) => encodings[fileKey])
  const isFile = before.kind === 'file' || after.kind === 'file'
  return (
    <>
      <MenuItem icon={Undo2} help={t.restoreFileHelp} onClick={() => onRestore([path])}>
        {t.restoreFile}
      </MenuItem>
      {(isOutside(path) ? [] : ancestorsOf(path)).map((folder) => (
        <MenuItem key={folder} icon={Undo2} onClick={() => onRestore([folder])}>
          {t.restoreFolder(folder)}
        </MenuItem>
      ))}
      <MenuCheck checked={isTicked} onChange={() => send({ do: 'tick', path })}>
        {t.tickFile}
      </MenuCheck>
      <MenuSeparator />
      {isFile && (
        <MenuItem icon={FileText} onClick={() => onOpen('whole')}>
          {t.openAlone}
        </MenuItem>
      )}
      {!isFolderChange(change) && (
        <MenuItem icon={History} onClick={() => onOpen('history')}>
          {history}
        </MenuItem>
      )}
      {after.kind === 'file' && (
        <MenuItem icon={UserPen} onClick={() => openBlame({ workspace, path, snapshot })}>
          {blame}
        </MenuItem>
      )}
      {revealer && after.kind !== 'absent' && !isOutside(path) && (
        <MenuItem icon={FolderOpen} onClick={() => revealer.reveal(path)}>
          {revealer.label}
        </MenuItem>
      )}
      {isFile && imageTypeOf(path) && (
        <MenuCheck checked={asText} onChange={() => send({ do: 'as-text', path })}>
          {showSource}
        </MenuCheck>
      )}
      {isFile && (
        <Submenu icon={Languages} label={encodingOfAll}>
          {ENCODINGS.map((each) => (
            <MenuCheck key={each} checked={each === picked} onChange={() => pickForAllVersions(fileKey, each)}>
              {ENCODING_NAMES[each]}
            </MenuCheck>
          ))}
        </Submenu>
      )}
    </>
  )
}
