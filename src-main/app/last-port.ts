// A browser keeps the window's preferences per port, so the app returns to its last one where it can.
import { join } from 'node:path'
import { z } from 'zod'
import { readJsonFileIfSound, writeJsonFile } from '../link/json-file.ts'

const fileIn = (dataFolder: string): string => join(dataFolder, 'last-port.json')

export const lastPort = (dataFolder: string): number =>
  z
    .int()
    .min(1)
    .max(65_535)
    .catch(0)
    .parse(readJsonFileIfSound(fileIn(dataFolder)))

export function rememberPort(dataFolder: string, port: number): void {
  if (port !== lastPort(dataFolder)) writeJsonFile(fileIn(dataFolder), port)
}
