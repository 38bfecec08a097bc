-- The index gets other words, so Backfill.java writes it anew. Document.java describes a row.
DROP TABLE search;
DROP TABLE open_search;
INSERT OR IGNORE INTO stale_turns SELECT ref FROM turns;

CREATE VIRTUAL TABLE search USING fts5(document, tokenize = ascii, detail = none, columnsize = 0);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE open_search USING fts5(document, tokenize = ascii, detail = none, columnsize = 0);
INSERT INTO open_search (open_search, rank) VALUES ('secure-delete', 1);

-- These are views of the two indexes' terms, in order.
CREATE VIRTUAL TABLE search_terms USING fts5vocab(search, instance);
CREATE VIRTUAL TABLE open_search_terms USING fts5vocab(open_search, instance);

-- The turns whose start has moved over a second from the time in their ref.
CREATE INDEX moved_turns ON turns (project, start_nanos, ref) WHERE abs(position - start_nanos) > 1000000000;
