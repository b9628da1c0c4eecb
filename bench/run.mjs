// Turnback beside a shadow git repository. Usage: npm run bench -- [8k] [80k] [window]
import fs from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { interleave, megabytes, printHeader, printRow, printTimes } from './measure.mjs'
import { openShadowGit } from './shadow-git.mjs'
import { copyTree, editorOf, listFiles, provideTree } from './trees.mjs'
import { startTurnback } from './turnback.mjs'
import { measureWindow } from './window.mjs'

async function measure(size, scratch) {
  const workspace = join(scratch, 'workspace')
  copyTree(provideTree(size), workspace)
  const edit = editorOf(workspace)
  console.log(
    `\n${listFiles(workspace).length.toLocaleString('en')} files, ${cpus().length} cores, Node ${process.versions.node}\n`,
  )
  printHeader('', 'Turnback', 'Shadow git', 'Ratio')

  let app, git
  const captures = { turnback: () => app.capture(), git: () => git.capture() }
  const startAfresh = async (round) => {
    await app?.stop()
    app = await startTurnback(workspace, join(scratch, `turnback-${round}`))
    git = openShadowGit(workspace, join(scratch, `git-${round}`))
  }
  printTimes('First capture', await interleave(3, captures, startAfresh))
  const peak = app.peakMemory()
  printTimes('Turn with no change', await interleave(21, captures))
  // A model takes longer than this to answer, and git reads again a file that is as new as its index.
  const turn = async () => {
    edit(10)
    await sleep(100)
  }
  printTimes('Turn with 10 edits', await interleave(31, captures, turn))
  printRow('Memory at the peak of the first capture', megabytes(peak), '', '')
  await app.stop()
}

for (const size of process.argv.length > 2 ? process.argv.slice(2) : ['8k', 'window']) {
  const scratch = fs.mkdtempSync(join(tmpdir(), 'turnback-bench-'))
  try {
    await (size === 'window' ? measureWindow(scratch) : measure(size, scratch))
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true })
  }
}
