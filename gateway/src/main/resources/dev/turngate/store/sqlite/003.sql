-- Above 0, the body is a Delta of store.proto, which copies bytes from earlier chunks. The number is
-- the longest chain of copies that reading it may follow.
ALTER TABLE chunks ADD COLUMN depth INTEGER NOT NULL DEFAULT 0;

-- The chunks that copy from another turn's. They are written out in full before that turn goes.
CREATE TABLE chunk_sources (
  source_turn  INTEGER NOT NULL REFERENCES turns,
  chunk        INTEGER NOT NULL REFERENCES chunks,
  turn         INTEGER NOT NULL REFERENCES turns,
  PRIMARY KEY (source_turn, chunk)
) STRICT, WITHOUT ROWID;
CREATE INDEX chunk_sources_by_turn ON chunk_sources (turn);

-- The model calls of closed turns, by a hash of their project and response id. The minute in which a
-- call ended comes first, so that new rows lie together. `calls` is how many calls the turn has if
-- it has nothing else, and otherwise 0.
CREATE TABLE responses (
  minute       INTEGER NOT NULL,
  hash         INTEGER NOT NULL,
  turn         INTEGER NOT NULL,
  origin       INTEGER NOT NULL,
  start_nanos  INTEGER NOT NULL,
  end_nanos    INTEGER NOT NULL,
  tokens       INTEGER NOT NULL,
  calls        INTEGER NOT NULL,
  PRIMARY KEY (minute, hash, turn)
) STRICT, WITHOUT ROWID;
CREATE INDEX responses_by_turn ON responses (turn);
