import { create } from 'zustand'
import type { SettingName, Settings } from '../../src-main/contract/settings.ts'
import { FIELDS, type Entry } from './fields.ts'

/** Edits that are not saved yet. Null takes a setting out of the file. */
type Draft = Readonly<Partial<Record<SettingName, Entry | null>>>

/** By workspace path, with '' for all. They outlive the form, so that looking elsewhere loses none. */
export const useDrafts = create<Readonly<Record<string, Draft>>>(() => ({}))

export const setDraft = (scope: string, draft: Draft): void => useDrafts.setState({ [scope]: draft })

/** `wrong` names the entries that give no value. */
export function changesIn(draft: Draft): { set: Partial<Settings>; unset: SettingName[]; wrong: SettingName[] } {
  const changes = { set: {}, unset: [] as SettingName[], wrong: [] as SettingName[] }
  for (const [name, entry] of Object.entries(draft) as [SettingName, Entry | null][]) {
    const reading = entry === null ? null : FIELDS[name].read(entry)
    if (reading === null) changes.unset.push(name)
    else if (reading.fault) changes.wrong.push(name)
    else Object.assign(changes.set, { [name]: reading.value })
  }
  return changes
}
