// Node's own Zstandard, which DSH uses, for tests that may run on a Node without it.
// `read FILE` prints the text of each frame as a JSON list; `append FILE TEXT` adds a frame as DSH does.
import { appendFileSync, readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { constants, zstdCompress, zstdDecompressSync } from 'node:zlib'

const [action, file, text] = process.argv.slice(2)

if (action === 'append') {
  appendFileSync(file, await promisify(zstdCompress)(text, { params: { [constants.ZSTD_c_checksumFlag]: 1 } }))
} else {
  const frames = []
  for (let rest = readFileSync(file); rest.length > 0;) {
    const { buffer, engine } = zstdDecompressSync(rest, { info: true })
    frames.push(buffer.toString())
    rest = rest.subarray(engine.bytesWritten)
  }
  console.log(JSON.stringify(frames))
}
