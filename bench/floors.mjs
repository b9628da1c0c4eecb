// What the disk and one thread of Node allow.
import { createHash } from 'node:crypto'
import fs from 'node:fs'

export function statWalk(folder) {
  for (const name of fs.readdirSync(folder)) {
    if (fs.lstatSync(`${folder}/${name}`).isDirectory()) statWalk(`${folder}/${name}`)
  }
}

export function readAndHash(files) {
  for (const file of files) createHash('sha256').update(fs.readFileSync(file)).digest()
}
