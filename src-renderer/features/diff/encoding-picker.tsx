import type { ReactNode } from 'react'
import { ENCODINGS, type FileDiff } from '../../../src-main/contract/diff.ts'
import type { FileState } from '../../../src-main/contract/files.ts'
import { Select } from '../../ui/fields.tsx'
import { ENCODING_NAMES, pickedEncoding, pickForVersion, useEncodings } from './preferences.ts'
import { useStrings } from './strings.ts'

const ENCODING_OPTIONS = ENCODINGS.map((value) => ({ value, label: ENCODING_NAMES[value] }))

interface EncodingPickerProps {
  readonly fileKey: string
  readonly before: FileState | null
  readonly after: FileState | null
  readonly diff: FileDiff | undefined
}

/** One choice for each side that the diff has. */
export function EncodingPicker({ fileKey, diff, ...versions }: EncodingPickerProps): ReactNode {
  const t = useStrings()
  const encodings = useEncodings()
  const hasBoth = versions.before !== null && versions.after !== null
  return (
    <span className="flex items-center gap-1.5 text-xs [&_select]:field-sizing-content">
      {(['before', 'after'] as const).map((side) => {
        const version = versions[side]
        if (!version) return null
        const shown = diff?.kind === 'text' ? diff[side].encoding : 'utf-8'
        return (
          <span key={side} title={hasBoth ? t.encodingOf[side] : t.encoding} className="flex items-center gap-1.5">
            {hasBoth && side === 'after' && (
              <span aria-hidden className="text-muted">
                →
              </span>
            )}
            <Select
              label={hasBoth ? t.encodingOf[side] : t.encoding}
              value={pickedEncoding(encodings, fileKey, version) ?? shown}
              options={ENCODING_OPTIONS}
              onChange={(choice) => pickForVersion(fileKey, version, choice)}
            />
          </span>
        )
      })}
    </span>
  )
}
