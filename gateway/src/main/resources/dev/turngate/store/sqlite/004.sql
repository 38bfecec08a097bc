-- A filter on metadata matches any turn of a session, so the index moves to the turns' pairs.
DROP INDEX metadata_in_order;
ALTER TABLE metadata DROP COLUMN project;
ALTER TABLE metadata DROP COLUMN position;
ALTER TABLE metadata DROP COLUMN id;

ALTER TABLE turn_metadata RENAME TO old_turn_metadata;
CREATE TABLE turn_metadata (
  session      INTEGER NOT NULL REFERENCES sessions,
  key          TEXT NOT NULL,
  start_nanos  INTEGER NOT NULL,
  value        TEXT NOT NULL,
  turn         INTEGER NOT NULL REFERENCES turns,
  -- The session's own, repeated for the index.
  project      TEXT NOT NULL,
  position     INTEGER NOT NULL,
  id           TEXT NOT NULL,
  PRIMARY KEY (session, key, start_nanos, value, turn)
) STRICT, WITHOUT ROWID;
INSERT INTO turn_metadata
  SELECT pair.*, project, position, id FROM old_turn_metadata AS pair JOIN sessions ON ref = session;
DROP TABLE old_turn_metadata;
CREATE INDEX turn_metadata_in_order ON turn_metadata (project, key, value, position, id);

-- What each closed turn used, as store.proto describes it. Usage reports read it in the order of
-- time, and it is what the turn added to `rollups`.
CREATE TABLE turn_usage (
  project       TEXT NOT NULL,
  start_millis  INTEGER NOT NULL,
  turn          INTEGER NOT NULL REFERENCES turns,
  body          BLOB NOT NULL,
  PRIMARY KEY (project, start_millis, turn)
) STRICT, WITHOUT ROWID;
DROP INDEX turns_to_roll_up;
ALTER TABLE turns DROP COLUMN rollups;
DELETE FROM rollups;

-- Where the turn was routed, as store.proto describes it. It is null where that is not known.
ALTER TABLE turns ADD COLUMN verdict BLOB;

-- The turns that lack their usage, standard metadata and span ids, until Backfill.java has read their spans.
CREATE TABLE stale_turns (ref INTEGER PRIMARY KEY) STRICT;
INSERT INTO stale_turns SELECT ref FROM turns;

CREATE TABLE scores (
  project        TEXT NOT NULL,
  id             TEXT NOT NULL,
  -- A hash of the id by which it finds its turn. ScoreRows.java makes it.
  target         INTEGER NOT NULL,
  -- Null while its turn has not come.
  turn           INTEGER REFERENCES turns,
  trace_id       BLOB NOT NULL,
  span_id        INTEGER NOT NULL,
  session_id     TEXT,
  response_id    TEXT,
  name           TEXT NOT NULL,
  value          REAL,
  label          TEXT,
  comment        TEXT,
  annotator      TEXT,
  time_nanos     INTEGER NOT NULL,
  stored_millis  INTEGER NOT NULL,
  -- The names of the exporters that have it, with spaces between.
  sent_to        TEXT NOT NULL,
  -- 1 if it was sent before its turn was.
  early          INTEGER NOT NULL,
  -- When to forward it to its turn's other exporters. It is null once that is done.
  due_millis     INTEGER,
  UNIQUE (project, id)
) STRICT;
CREATE INDEX scores_by_target ON scores (target);
CREATE INDEX scores_by_turn ON scores (turn, name, value);
CREATE INDEX scores_by_name ON scores (project, name, turn, value);
CREATE INDEX scores_due ON scores (due_millis) WHERE due_millis IS NOT NULL AND turn IS NOT NULL;
CREATE INDEX scores_waiting ON scores (stored_millis) WHERE turn IS NULL;

-- What must reach no exporter any more. Erasures.java explains the rows.
CREATE TABLE erasures (
  ref            INTEGER PRIMARY KEY,
  project        TEXT NOT NULL,
  key            TEXT NOT NULL,
  digest         INTEGER NOT NULL,
  erased_millis  INTEGER NOT NULL
) STRICT;
