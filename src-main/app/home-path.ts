import { homedir } from 'node:os'
import { resolve } from 'node:path'

export const expandHome = (path: string): string => resolve(path.replace(/^~(?=$|[/\\])/, () => homedir()))
