// Stored sessions. Older hosts are called by session id; newer ones hand out handles, which hold a lock until closed.
import type { SessionLog } from './session-log.ts'
import type { LogEvent, Services, SessionHeader, StorageHandle } from './types.ts'
import { unsupported } from './unsupported.ts'

type Storage = Services['sessionPersistence']

export const canStore = (storage: Storage | undefined): boolean =>
  Boolean(storage?.create && (storage.open ?? storage.append))

export async function listStored(storage: Storage): Promise<SessionHeader[]> {
  return (await storage.list()).map((row) => ('header' in row ? row.header : row))
}

async function closing<Value>(handle: StorageHandle, work: (handle: StorageHandle) => Promise<Value>): Promise<Value> {
  try {
    return await work(handle)
  } finally {
    await handle.close()
  }
}

export async function readStored(
  storage: Storage,
  id: string,
  fallback?: Pick<Storage, 'inspect'>,
): Promise<SessionLog> {
  const stored = storage.open
    ? await closing(await storage.open(id, 'read'), async (handle) => ({
        meta: handle.header,
        inheritedEventCount: handle.inheritedEventCount,
        events: (await handle.read()).events,
      }))
    : await (storage.inspect ? storage : fallback)?.inspect?.(id)
  if (!stored) throw unsupported('read a session that is not open')
  const { meta, events, inheritedEventCount } = stored
  return { header: meta, events, inherited: inheritedEventCount ?? meta.seedLength ?? 0, working: false }
}

export async function writeStored(
  storage: Storage,
  header: SessionHeader,
  events: readonly LogEvent[],
  inherited: number,
): Promise<void> {
  if (!storage.create || !canStore(storage)) throw unsupported('store a session')
  const { seedLength: _copied, ...rest } = header
  const seeded = { ...rest, isSeeded: inherited > 0 }
  if (storage.open) {
    return closing((await storage.create(seeded, { inheritedEventCount: inherited }))!, async (handle) => {
      // These hosts find the end of the inherited events by this mark.
      const mark = { type: 'session/end-seed', seq: inherited, time: Date.now(), data: { inherited: true } }
      await handle.append(inherited > 0 && events.length === inherited ? [...events, mark] : events)
      await handle.flush()
    })
  }
  if ('isSeeded' in header) await storage.create(seeded, inherited)
  else await storage.create({ ...rest, seedLength: inherited })
  await storage.append?.(header.id, events)
}
