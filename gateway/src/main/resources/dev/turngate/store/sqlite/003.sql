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
