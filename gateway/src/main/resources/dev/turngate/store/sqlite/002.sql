-- These indexes and this table let a session be corrected without reading all of its turns.
CREATE INDEX turns_by_end ON turns (session, end_nanos);
CREATE INDEX agent_turns_by_start ON turns (session, start_nanos, trace_id) WHERE agents > 0;

-- Each turn's metadata, in an order that puts the session's value of a key last.
CREATE TABLE turn_metadata (
  session      INTEGER NOT NULL REFERENCES sessions,
  key          TEXT NOT NULL,
  start_nanos  INTEGER NOT NULL,
  value        TEXT NOT NULL,
  turn         INTEGER NOT NULL REFERENCES turns,
  PRIMARY KEY (session, key, start_nanos, value, turn)
) STRICT, WITHOUT ROWID;
INSERT INTO turn_metadata
  SELECT session, pair.key, start_nanos, pair.value, ref FROM turns, json_each(turns.metadata) AS pair;

-- SessionRows.java keeps a session's totals, for both engines.
DROP TRIGGER turn_added;
DROP TRIGGER turn_removed;

-- What the turn added to `rollups`, so that exactly that can be subtracted. store.proto has the format.
-- A closed turn without it has not been added yet, and RollupBackfill.java does that.
ALTER TABLE turns ADD COLUMN rollups BLOB;
CREATE INDEX turns_to_roll_up ON turns (ref) WHERE rollups IS NULL AND open = 0;
DELETE FROM rollups;
