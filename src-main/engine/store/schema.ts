/** "Tnbk": tells a Turnback index from any other SQLite file. */
export const APPLICATION_ID = 0x546e626b

const FORMAT_1 = `
CREATE TABLE objects (
  hash BLOB PRIMARY KEY,
  size INTEGER NOT NULL,
  pack INTEGER NOT NULL,
  frame_offset INTEGER NOT NULL,
  frame_length INTEGER NOT NULL,
  start INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE chunk_lists (hash BLOB PRIMARY KEY, size INTEGER NOT NULL, chunks BLOB NOT NULL);

CREATE TABLE packs (id INTEGER PRIMARY KEY, dead_bytes INTEGER NOT NULL DEFAULT 0, tight_bytes INTEGER NOT NULL DEFAULT 0);

CREATE TABLE damaged (hash BLOB PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE workspaces (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  path TEXT NOT NULL UNIQUE,
  sample INTEGER NOT NULL DEFAULT 0,
  current_session TEXT
);

CREATE TABLE rule_sets (id INTEGER PRIMARY KEY, rules TEXT NOT NULL UNIQUE);

CREATE TABLE scans (
  workspace INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  rule_set INTEGER NOT NULL,
  git_head TEXT,
  PRIMARY KEY (workspace, seq)
) WITHOUT ROWID;

CREATE TABLE versions (
  workspace INTEGER NOT NULL,
  path TEXT NOT NULL,
  since INTEGER NOT NULL,
  until INTEGER,
  kind TEXT NOT NULL,
  mode INTEGER,
  size INTEGER,
  hash BLOB,
  detail TEXT,
  mtime INTEGER,
  ctime INTEGER,
  inode INTEGER,
  PRIMARY KEY (workspace, path, since)
) WITHOUT ROWID;
CREATE INDEX versions_since ON versions (workspace, since) WHERE since > 1;
CREATE INDEX versions_until ON versions (workspace, until) WHERE until IS NOT NULL;
CREATE INDEX versions_unknown ON versions (workspace, until)
  WHERE kind = 'unknown' OR (kind = 'folder' AND detail IS NOT NULL);

CREATE TABLE snapshots (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  workspace INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  time INTEGER NOT NULL,
  kind TEXT NOT NULL,
  label TEXT NOT NULL,
  pinned INTEGER NOT NULL DEFAULT 0,
  hidden_at INTEGER
);
CREATE INDEX snapshots_workspace ON snapshots (workspace);

CREATE TABLE watched (workspace INTEGER NOT NULL, path TEXT NOT NULL, PRIMARY KEY (workspace, path)) WITHOUT ROWID;

CREATE TABLE forgotten (workspace INTEGER NOT NULL, path TEXT NOT NULL, PRIMARY KEY (workspace, path)) WITHOUT ROWID;

CREATE TABLE pre_images (
  number INTEGER PRIMARY KEY,
  workspace INTEGER NOT NULL,
  path TEXT NOT NULL,
  seq INTEGER NOT NULL,
  snapshot TEXT,
  kind TEXT NOT NULL,
  mode INTEGER,
  size INTEGER,
  hash BLOB,
  detail TEXT
);
CREATE INDEX pre_images_workspace ON pre_images (workspace, seq);

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  workspace INTEGER NOT NULL,
  dsh_home TEXT NOT NULL,
  title TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  parent TEXT,
  first_turn INTEGER NOT NULL
);

CREATE TABLE turns (
  session TEXT NOT NULL,
  turn INTEGER NOT NULL,
  workspace INTEGER NOT NULL,
  prompt TEXT NOT NULL,
  started_by TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  state TEXT NOT NULL,
  instance TEXT,
  snapshot_before TEXT,
  snapshot_after TEXT,
  gap TEXT,
  gap_detail TEXT,
  PRIMARY KEY (session, turn)
);
CREATE INDEX turns_workspace ON turns (workspace, started_at);

CREATE TABLE restores (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  workspace INTEGER NOT NULL,
  kind TEXT NOT NULL,
  time INTEGER NOT NULL,
  phase TEXT NOT NULL,
  target TEXT,
  rescue TEXT,
  snapshot_after TEXT,
  undoes TEXT,
  from_session TEXT,
  turn INTEGER,
  to_session TEXT,
  changed INTEGER NOT NULL DEFAULT 0,
  scope TEXT NOT NULL,
  items TEXT
);
CREATE INDEX restores_workspace ON restores (workspace);
`

/** A step repeats its snapshots' scans, so that one index finds the steps of a range. */
const COPY_STEP_SCANS = `UPDATE steps SET since = (SELECT seq FROM snapshots WHERE id = NEW.snapshot_before),
  until = (SELECT seq FROM snapshots WHERE id = NEW.snapshot_after) WHERE rowid = NEW.rowid;`

const FORMAT_2 = `
ALTER TABLE turns ADD COLUMN steps TEXT NOT NULL DEFAULT 'none';
ALTER TABLE sessions ADD COLUMN cut_step INTEGER;
ALTER TABLE restores ADD COLUMN step INTEGER;
ALTER TABLE restores ADD COLUMN model_step INTEGER;
ALTER TABLE turns ADD COLUMN ended_by INTEGER;
CREATE INDEX turns_unclosed ON turns (workspace) WHERE snapshot_after IS NULL AND ended_by IS NULL AND instance NOT NULL;

CREATE INDEX snapshots_points ON snapshots (workspace) WHERE kind <> 'step';
CREATE INDEX snapshots_seq ON snapshots (workspace, seq);
CREATE INDEX snapshots_time ON snapshots (workspace, time);

CREATE TABLE traces (workspace INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL, session TEXT, turn INTEGER);

CREATE TABLE steps (
  session TEXT NOT NULL,
  turn INTEGER NOT NULL,
  number INTEGER NOT NULL,
  workspace INTEGER NOT NULL,
  call TEXT NOT NULL,
  tool TEXT NOT NULL,
  command TEXT NOT NULL,
  subagent TEXT,
  writes INTEGER NOT NULL,
  started_at INTEGER NOT NULL,
  snapshot_before TEXT NOT NULL,
  snapshot_after TEXT,
  doubt TEXT,
  model_step INTEGER,
  since INTEGER,
  until INTEGER,
  PRIMARY KEY (session, turn, number),
  UNIQUE (session, turn, call)
);
CREATE INDEX steps_open ON steps (session, turn) WHERE snapshot_after IS NULL;
CREATE INDEX steps_scans ON steps (workspace, until, since);
CREATE TRIGGER step_began AFTER INSERT ON steps BEGIN ${COPY_STEP_SCANS} END;
CREATE TRIGGER step_moved AFTER UPDATE OF snapshot_before, snapshot_after ON steps BEGIN ${COPY_STEP_SCANS} END;
`

/** Each leads from the format before it, so a new store is made as an old one is upgraded. One that is released never changes. */
export const MIGRATIONS = [FORMAT_1, FORMAT_2]

/** Held in `PRAGMA user_version`. docs/store-format.md describes the format. */
export const FORMAT_VERSION = MIGRATIONS.length
