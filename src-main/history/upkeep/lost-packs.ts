import { fs } from '../../engine/disk/disk.ts'
import { selectJson } from '../../engine/store/database.ts'
import type { Store } from '../../engine/store/store.ts'
import { verifyStore } from '../../engine/store/verify.ts'

/**
 * A capture trusts the index, so it would report a snapshot of content whose pack is missing or cut short. Marked as
 * damaged, that content is stored again. Call it before the first capture.
 */
export async function markLostContent(store: Store): Promise<void> {
  const { db, packs, content } = store
  const ends = await db.all<{ pack: number; bytes: number }>(
    'SELECT pack, max(frame_offset + frame_length) AS bytes FROM objects GROUP BY pack',
  )
  for (const { pack, bytes } of ends) {
    const size = fs.statSync(packs.fileOf(pack), { throwIfNoEntry: false })?.size ?? 0
    if (size >= bytes) continue
    const suspects = await selectJson<string>(
      db,
      'lower(hex(hash))',
      'FROM objects WHERE pack = ? AND frame_offset + frame_length > ? AND hash NOT IN damaged',
      [pack, size],
    )
    const reader = content.reader()
    for (const hash of suspects) {
      if (await reader.isIntact(hash)) continue
      await verifyStore(store)
      return
    }
  }
}
