-- `position` orders a list. It is the start time first known for the row, and a turn's `tiebreak`
-- begins with the id first known. They never change, so that paging neither repeats nor skips while
-- late spans move the real ones.

CREATE TABLE sessions (
  ref                 INTEGER PRIMARY KEY,
  project             TEXT NOT NULL,
  id                  TEXT NOT NULL,
  position            INTEGER NOT NULL,
  -- Null once its turns have all moved to another session. The row stays, as a cursor.
  agent_id            TEXT,
  end_nanos           INTEGER NOT NULL DEFAULT 0,
  -- Sums over its turns, kept by the triggers below. `*_known` counts the turns that know a figure.
  turns               INTEGER NOT NULL DEFAULT 0,
  open                INTEGER NOT NULL DEFAULT 0,
  spans               INTEGER NOT NULL DEFAULT 0,
  agents              INTEGER NOT NULL DEFAULT 0,
  generations         INTEGER NOT NULL DEFAULT 0,
  tools               INTEGER NOT NULL DEFAULT 0,
  errors              INTEGER NOT NULL DEFAULT 0,
  loops               INTEGER NOT NULL DEFAULT 0,
  input_tokens        INTEGER NOT NULL DEFAULT 0,
  input_known         INTEGER NOT NULL DEFAULT 0,
  output_tokens       INTEGER NOT NULL DEFAULT 0,
  output_known        INTEGER NOT NULL DEFAULT 0,
  cache_read_tokens   INTEGER NOT NULL DEFAULT 0,
  cache_read_known    INTEGER NOT NULL DEFAULT 0,
  cache_write_tokens  INTEGER NOT NULL DEFAULT 0,
  cache_write_known   INTEGER NOT NULL DEFAULT 0,
  reasoning_tokens    INTEGER NOT NULL DEFAULT 0,
  reasoning_known     INTEGER NOT NULL DEFAULT 0,
  cost                INTEGER NOT NULL DEFAULT 0,
  cost_known          INTEGER NOT NULL DEFAULT 0,
  cost_partial        INTEGER NOT NULL DEFAULT 0,
  UNIQUE (project, id)
) STRICT;
CREATE INDEX sessions_in_order ON sessions (project, position, id) WHERE agent_id IS NOT NULL;
CREATE INDEX sessions_by_agent ON sessions (project, agent_id, position, id);

-- For each key, the value of the session's latest turn that has it.
CREATE TABLE metadata (
  session      INTEGER NOT NULL REFERENCES sessions,
  key          TEXT NOT NULL,
  value        TEXT NOT NULL,
  start_nanos  INTEGER NOT NULL,
  -- The session's own, repeated for the index.
  project      TEXT NOT NULL,
  position     INTEGER NOT NULL,
  id           TEXT NOT NULL,
  PRIMARY KEY (session, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX metadata_in_order ON metadata (project, key, value, position, id);

CREATE TABLE turns (
  -- In order of `position`, so that the search index yields the latest turns first.
  ref                 INTEGER PRIMARY KEY,
  project             TEXT NOT NULL,
  trace_id            BLOB NOT NULL,
  -- Above 0 for the continuations of a trace that has too many spans for one turn.
  part                INTEGER NOT NULL,
  position            INTEGER NOT NULL,
  tiebreak            TEXT NOT NULL,
  session             INTEGER NOT NULL REFERENCES sessions,
  id                  TEXT NOT NULL,
  -- 1 while its chunks are previews, which the closed turn replaces.
  open                INTEGER NOT NULL,
  outcome             TEXT NOT NULL,
  start_nanos         INTEGER NOT NULL,
  end_nanos           INTEGER NOT NULL,
  input_tokens        INTEGER,
  output_tokens       INTEGER,
  cache_read_tokens   INTEGER,
  cache_write_tokens  INTEGER,
  reasoning_tokens    INTEGER,
  cost                INTEGER,
  cost_partial        INTEGER NOT NULL,
  agent_id            TEXT NOT NULL,
  agent_name          TEXT,
  model               TEXT,
  error               TEXT,
  spans               INTEGER NOT NULL,
  agents              INTEGER NOT NULL,
  generations         INTEGER NOT NULL,
  tools               INTEGER NOT NULL,
  errors              INTEGER NOT NULL,
  loops               INTEGER NOT NULL,
  -- A JSON object of strings, or null for none.
  metadata            TEXT,
  -- The first words of the user's message and of the final answer.
  question            TEXT NOT NULL,
  answer              TEXT NOT NULL,
  UNIQUE (project, trace_id, part),
  UNIQUE (session, id)
) STRICT;
CREATE INDEX turns_in_order ON turns (session, position, tiebreak);
CREATE INDEX turns_by_start ON turns (session, start_nanos, trace_id);

-- A turn's row is never updated, only deleted and inserted again.
CREATE TRIGGER turn_added AFTER INSERT ON turns BEGIN
  UPDATE sessions SET
    end_nanos = max(end_nanos, new.end_nanos),
    turns = turns + 1,
    open = open + new.open,
    spans = spans + new.spans,
    agents = agents + new.agents,
    generations = generations + new.generations,
    tools = tools + new.tools,
    errors = errors + new.errors,
    loops = loops + new.loops,
    cost = cost + coalesce(new.cost, 0),
    cost_known = cost_known + (new.cost NOT NULL),
    cost_partial = cost_partial + new.cost_partial,
    input_tokens = input_tokens + coalesce(new.input_tokens, 0),
    input_known = input_known + (new.input_tokens NOT NULL),
    output_tokens = output_tokens + coalesce(new.output_tokens, 0),
    output_known = output_known + (new.output_tokens NOT NULL),
    cache_read_tokens = cache_read_tokens + coalesce(new.cache_read_tokens, 0),
    cache_read_known = cache_read_known + (new.cache_read_tokens NOT NULL),
    cache_write_tokens = cache_write_tokens + coalesce(new.cache_write_tokens, 0),
    cache_write_known = cache_write_known + (new.cache_write_tokens NOT NULL),
    reasoning_tokens = reasoning_tokens + coalesce(new.reasoning_tokens, 0),
    reasoning_known = reasoning_known + (new.reasoning_tokens NOT NULL)
  WHERE ref = new.session;
END;

CREATE TRIGGER turn_removed AFTER DELETE ON turns BEGIN
  UPDATE sessions SET
    turns = turns - 1,
    open = open - old.open,
    spans = spans - old.spans,
    agents = agents - old.agents,
    generations = generations - old.generations,
    tools = tools - old.tools,
    errors = errors - old.errors,
    loops = loops - old.loops,
    cost = cost - coalesce(old.cost, 0),
    cost_known = cost_known - (old.cost NOT NULL),
    cost_partial = cost_partial - old.cost_partial,
    input_tokens = input_tokens - coalesce(old.input_tokens, 0),
    input_known = input_known - (old.input_tokens NOT NULL),
    output_tokens = output_tokens - coalesce(old.output_tokens, 0),
    output_known = output_known - (old.output_tokens NOT NULL),
    cache_read_tokens = cache_read_tokens - coalesce(old.cache_read_tokens, 0),
    cache_read_known = cache_read_known - (old.cache_read_tokens NOT NULL),
    cache_write_tokens = cache_write_tokens - coalesce(old.cache_write_tokens, 0),
    cache_write_known = cache_write_known - (old.cache_write_tokens NOT NULL),
    reasoning_tokens = reasoning_tokens - coalesce(old.reasoning_tokens, 0),
    reasoning_known = reasoning_known - (old.reasoning_tokens NOT NULL)
  WHERE ref = old.session;
END;

-- Where a turn was before a late span gave it another session or id. A reader may hold the cursor.
CREATE TABLE former_turns (
  session   INTEGER NOT NULL REFERENCES sessions,
  id        TEXT NOT NULL,
  turn      INTEGER NOT NULL REFERENCES turns,
  PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX former_turns_by_turn ON former_turns (turn);

-- One run of a subagent, with its own figures.
CREATE TABLE subagent_turns (
  turn                INTEGER NOT NULL REFERENCES turns,
  span_id             INTEGER NOT NULL,
  subagent_id         TEXT NOT NULL,
  name                TEXT,
  parent_agent_id     TEXT NOT NULL,
  outcome             TEXT NOT NULL,
  error               TEXT,
  start_nanos         INTEGER NOT NULL,
  end_nanos           INTEGER NOT NULL,
  input_tokens        INTEGER,
  output_tokens       INTEGER,
  cache_read_tokens   INTEGER,
  cache_write_tokens  INTEGER,
  reasoning_tokens    INTEGER,
  cost                INTEGER,
  cost_partial        INTEGER NOT NULL,
  PRIMARY KEY (turn, span_id)
) STRICT, WITHOUT ROWID;

-- A revision's spans as the turn journal had them. Amendments append; a reader picks the winners.
CREATE TABLE chunks (
  ref            INTEGER PRIMARY KEY,
  turn           INTEGER NOT NULL REFERENCES turns,
  stored_millis  INTEGER NOT NULL,
  facts          BLOB NOT NULL,
  body           BLOB NOT NULL
) STRICT;
CREATE INDEX chunks_by_turn ON chunks (turn);

-- The messages of one span from one request of logs. The digest keeps a resent request out.
CREATE TABLE events (
  ref            INTEGER PRIMARY KEY,
  project        TEXT NOT NULL,
  trace_id       BLOB NOT NULL,
  span_id        INTEGER NOT NULL,
  digest         INTEGER NOT NULL,
  stored_millis  INTEGER NOT NULL,
  body           BLOB NOT NULL,
  UNIQUE (project, trace_id, span_id, digest)
) STRICT;

-- What each turn can be found by, under the turn's `ref`. Terms.java splits and folds the words.
CREATE VIRTUAL TABLE search USING fts5(
  terms, tokenize = 'porter ascii', detail = none, columnsize = 0
);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);

-- The same for open turns. Each is soon taken out again, which is slow in a large index.
CREATE VIRTUAL TABLE open_search USING fts5(
  terms, tokenize = 'porter ascii', detail = none, columnsize = 0
);
INSERT INTO open_search (open_search, rank) VALUES ('secure-delete', 1);

-- Sums over closed turns, for the overview. Rollups.java has the meaning of the key.
CREATE TABLE rollups (
  project        TEXT NOT NULL,
  dimension      TEXT NOT NULL,
  minutes        INTEGER NOT NULL,
  minute         INTEGER NOT NULL,
  name           TEXT NOT NULL,
  bin            INTEGER NOT NULL,
  calls          INTEGER NOT NULL,
  failed         INTEGER NOT NULL,
  input_tokens   INTEGER NOT NULL,
  output_tokens  INTEGER NOT NULL,
  usage_known    INTEGER NOT NULL,
  cost           INTEGER NOT NULL,
  cost_known     INTEGER NOT NULL,
  cost_partial   INTEGER NOT NULL,
  PRIMARY KEY (project, dimension, minutes, minute, name, bin)
) STRICT, WITHOUT ROWID;

-- Deleted sessions and traces, by a digest of the project and id.
CREATE TABLE tombstones (
  digest          BLOB PRIMARY KEY,
  deleted_millis  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
