import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { fs, isWindows } from '../../engine/disk/disk.ts'

type Process = [pid: number, parent: number, group: number]

function fromProc(pid: string): Process[] {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8')
    const [, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    return [[Number(pid), Number(parent), Number(group)]]
  } catch {
    return []
  }
}

function listProcesses(): Process[] {
  if (fs.existsSync('/proc/self/stat'))
    return fs.readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? fromProc(name) : []))
  // One -o for each, since POSIX takes all that follows an equals sign for the heading.
  const { stdout } = spawnSync('/bin/ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid='], { encoding: 'utf8' })
  return [...(stdout ?? '').matchAll(/(\d+) +(\d+) +(\d+)/g)].map((found) => found.slice(1).map(Number) as Process)
}

/** Kills the group that `leader` began, and the groups that its members began in turn, as test runners do. */
export function killTree(leader: number, hasExited: boolean): void {
  if (isWindows) {
    // Once it has exited, its id may be another program's.
    const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe')
    if (!hasExited) spawnSync(taskkill, ['/pid', String(leader), '/t', '/f'], { windowsHide: true })
    return
  }
  const processes = listProcesses()
  const tree = new Set([leader])
  for (const member of tree)
    for (const [pid, parent, group] of processes) if (parent === member || group === member) tree.add(pid)
  const groups = new Set([leader, ...processes.flatMap(([pid, , group]) => (tree.has(pid) ? group : []))])
  for (const group of groups) {
    try {
      if (group > 1) process.kill(-group, 'SIGKILL')
    } catch {
      // It has ended by itself.
    }
  }
}
