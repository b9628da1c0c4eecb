import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { build } from 'vite'

/** Node 20 cannot run TypeScript, so the real worker is bundled into `folder` first. */
export async function buildDiffWorker(folder: string) {
  await build({
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: {
      ssr: fileURLToPath(new URL('../worker.ts', import.meta.url)),
      outDir: folder,
      emptyOutDir: false,
      rolldownOptions: { output: { entryFileNames: 'diff-worker.mjs' } },
    },
  })
  return pathToFileURL(join(folder, 'diff-worker.mjs'))
}

export function createContents() {
  const stored = new Map<string, Buffer>()
  const reads: string[] = []
  return {
    reads,
    file(content: string | Uint8Array, mode = 0o644) {
      const bytes = Buffer.from(content)
      const hash = createHash('sha256').update(bytes).digest('hex')
      stored.set(hash, bytes)
      return { kind: 'file', hash, size: bytes.length, mode } as const
    },
    async read(hash: string) {
      reads.push(hash)
      return stored.get(hash)!
    },
    sizeOf: async (hash: string) => stored.get(hash)!.length,
  }
}

export const numbered = (count: number) => Array.from({ length: count }, (_, line) => `line ${line}\n`)

/** A fixed permutation that leaves no two neighbours together. */
export const shuffled = (lines: string[]) => lines.map((_, at) => lines[(at * 7919) % lines.length]!)

/** Swaps each hunk's bytes for those of the other side. */
export function applyHunks(hunks, from: Buffer, to: Buffer) {
  const parts: Buffer[] = []
  let at = 0
  for (const { before, after } of hunks) {
    parts.push(from.subarray(at, before.bytes.start), to.subarray(after.bytes.start, after.bytes.end))
    at = before.bytes.end
  }
  return Buffer.concat([...parts, from.subarray(at)])
}
