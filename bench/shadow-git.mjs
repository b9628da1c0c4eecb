// The design that most rewind tools use, tuned as far as git allows.
import { execFileSync } from 'node:child_process'
import { bytesOnDisk } from './trees.mjs'

const CONFIG = {
  'core.untrackedCache': 'true',
  'index.version': '4',
  'core.fsync': 'none',
  'core.autocrlf': 'false',
  'gc.auto': '0',
}

export function openShadowGit(workspace, folder) {
  const env = { ...process.env, GIT_DIR: folder, GIT_WORK_TREE: workspace, GIT_CONFIG_GLOBAL: '/dev/null' }
  const git = (args, input) =>
    execFileSync('git', args, { cwd: workspace, env, input, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 })
  git(['init', '-q'])
  for (const setting of Object.entries(CONFIG)) git(['config', ...setting])
  const trees = []
  const writeTree = () => trees[trees.push(git(['write-tree']).trim()) - 1]

  function capture() {
    git(['add', '-A'])
    return writeTree()
  }

  return {
    capture,
    /** Writes a tree only when `status` finds a change. */
    captureStatusFirst() {
      const entries = git(['status', '--porcelain', '-z', '--no-renames', '-uall']).split('\0')
      const changed = entries.filter((entry) => entry && entry[1] !== ' ').map((entry) => entry.slice(3))
      if (changed.length === 0) return trees.at(-1)
      git(['update-index', '--add', '--remove', '-z', '--stdin'], changed.join('\0'))
      return writeTree()
    },
    /** Gives `status` a HEAD to compare with, so that it does not list every file as new. */
    commit() {
      git(['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', 'commit', '-qm', 'base', '--allow-empty'])
    },
    restore(tree) {
      git(['read-tree', '-m', '-u', capture(), tree])
    },
    size: () => bytesOnDisk(folder),
    repack() {
      git(['update-ref', '--stdin'], [...new Set(trees)].map((tree) => `update refs/turns/${tree} ${tree}\n`).join(''))
      git(['gc', '-q', '--prune=now'])
    },
  }
}
