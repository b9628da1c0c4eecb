import { win32 } from 'node:path'
import { expect, it, vi } from 'vitest'

vi.mock('node:path', async (original) => {
  const { win32 } = await original()
  return { ...win32, win32 }
})

const platform = Object.getOwnPropertyDescriptor(process, 'platform')
Object.defineProperty(process, 'platform', { value: 'win32' })
const { locate, workspacePathOf } = await import('./disk.ts')
const { isSpellable } = await import('./windows.ts')
Object.defineProperty(process, 'platform', platform)

const LONG = Array(40).fill('0123456789')

it.each([
  ['a path past 260 characters', 'C:\\w', LONG.join('/'), `\\\\?\\C:\\w\\${LONG.join('\\')}`],
  ['a device name', 'C:\\w', 'src/nul', '\\\\?\\C:\\w\\src\\nul'],
  ['a trailing dot and space', 'C:\\w', 'a./b ', '\\\\?\\C:\\w\\a.\\b '],
  ['a share', '\\\\server\\share\\w', 'a/b', '\\\\?\\UNC\\server\\share\\w\\a\\b'],
  ['a file in a workspace that is a whole drive', 'D:\\', 'a/b', '\\\\?\\D:\\a\\b'],
  ['another drive', 'C:\\w', '/D:/notes.txt', '\\\\?\\D:\\notes.txt'],
])('leads to %s literally, and back', (_, root, path, literal) => {
  expect(isSpellable(path)).toBe(true)
  // Node's `fs` applies this to every path that is text.
  expect(win32.toNamespacedPath(locate(root, path))).toBe(literal)
  expect(workspacePathOf(root, locate(root, path))).toBe(path)
})
