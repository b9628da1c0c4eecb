import { type Change, isData } from '../../contract/files.ts'

const LOCK_FILE =
  /(?:\.lock|\.lockb|\.lockfile|[-.]lock\.(?:json|ya?ml|hcl)|(?:^|\/)(?:npm-shrinkwrap\.json|go(?:\.work)?\.sum|Package\.resolved))$/
const GENERATED_FILE =
  /(?:\.min\.(?:[cm]?js|css)|\.(?:[cm]?js|css|ts)\.map|\.snap|\.pb\.(?:go|cc|h)|_pb2(?:_grpc)?\.pyi?|\.(?:g|freezed)\.dart|\.[Dd]esigner\.cs|[._]generated\.\w+)$/
const GENERATED_FOLDER = /(?:^|\/)(?:dist|__generated__)\//

/** Marks a change that a tool wrote and few people read. It goes by the name, so that no content is fetched. */
export function withFolded(change: Change): Change {
  const { path, before, after } = change
  if (isData(before, after)) return { folded: 'data', ...change }
  if (change.byGit) return { folded: 'git', ...change }
  if (LOCK_FILE.test(path)) return { folded: 'lock', ...change }
  return GENERATED_FILE.test(path) || GENERATED_FOLDER.test(path) ? { folded: 'generated', ...change } : change
}
