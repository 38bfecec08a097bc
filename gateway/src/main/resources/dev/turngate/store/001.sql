-- `position` orders a list. It is the start time first known for the row, and a turn's `tiebreak`
-- begins with the id first known. They never change, so that paging neither repeats nor skips while
-- late spans move the real ones.

CREATE TABLE sessions (
  ref       INTEGER PRIMARY KEY,
  project   TEXT NOT NULL,
  id        TEXT NOT NULL,
  position  INTEGER NOT NULL,
  -- Null once its turns have all moved to another session. The row stays, as a cursor.
  agent_id  TEXT,
  UNIQUE (project, id)
) STRICT;
CREATE INDEX sessions_in_order ON sessions (project, position, id) WHERE agent_id IS NOT NULL;
CREATE INDEX sessions_by_agent ON sessions (project, agent_id, position, id);

CREATE TABLE turns (
  ref                 INTEGER PRIMARY KEY,
  project             TEXT NOT NULL,
  trace_id            BLOB NOT NULL,
  -- Above 0 for the continuations of a trace that has too many spans for one turn.
  part                INTEGER NOT NULL,
  position            INTEGER NOT NULL,
  tiebreak            TEXT NOT NULL,
  session             INTEGER NOT NULL REFERENCES sessions,
  id                  TEXT NOT NULL,
  outcome             TEXT NOT NULL,
  start_nanos         INTEGER NOT NULL,
  end_nanos           INTEGER NOT NULL,
  input_tokens        INTEGER,
  output_tokens       INTEGER,
  cache_read_tokens   INTEGER,
  cache_write_tokens  INTEGER,
  reasoning_tokens    INTEGER,
  agent_id            TEXT NOT NULL,
  agent_name          TEXT,
  model               TEXT,
  error               TEXT,
  spans               INTEGER NOT NULL,
  agents              INTEGER NOT NULL,
  generations         INTEGER NOT NULL,
  tools               INTEGER NOT NULL,
  -- A JSON object of strings, or null for none.
  metadata            TEXT,
  UNIQUE (project, trace_id, part),
  UNIQUE (session, id)
) STRICT;
CREATE INDEX turns_in_order ON turns (session, position, tiebreak);
CREATE INDEX turns_by_start ON turns (session, agents = 0, start_nanos, trace_id);

-- Where a turn was before a late span gave it another session or id. A reader may hold the cursor.
CREATE TABLE former_turns (
  session   INTEGER NOT NULL REFERENCES sessions,
  id        TEXT NOT NULL,
  turn      INTEGER NOT NULL REFERENCES turns,
  PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;

-- A revision's spans as the turn journal had them. Amendments append; a reader picks the winners.
CREATE TABLE chunks (
  ref    INTEGER PRIMARY KEY,
  turn   INTEGER NOT NULL REFERENCES turns,
  facts  BLOB NOT NULL,
  body   BLOB NOT NULL
) STRICT;
CREATE INDEX chunks_by_turn ON chunks (turn);

-- The messages of one span from one request of logs. The digest keeps a resent request out.
CREATE TABLE events (
  ref       INTEGER PRIMARY KEY,
  project   TEXT NOT NULL,
  trace_id  BLOB NOT NULL,
  span_id   INTEGER NOT NULL,
  digest    INTEGER NOT NULL,
  body      BLOB NOT NULL,
  UNIQUE (project, trace_id, span_id, digest)
) STRICT;
