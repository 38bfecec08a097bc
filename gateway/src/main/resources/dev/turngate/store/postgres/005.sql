-- The changes of sqlite/005.sql, which explains them.
DROP TABLE search;
DROP FUNCTION to_terms, to_query, stem;
DROP TEXT SEARCH DICTIONARY stemmer;
INSERT INTO stale_turns SELECT ref FROM turns ON CONFLICT DO NOTHING;

CREATE TABLE search (
  rowid     bigint PRIMARY KEY,
  document  bytewise NOT NULL,
  terms     tsvector GENERATED ALWAYS AS (array_to_tsvector(string_to_array(document, ' '))) STORED
);
CREATE INDEX search_by_terms ON search USING gin (terms);

CREATE INDEX moved_turns ON turns (project, start_nanos, ref) WHERE abs(position - start_nanos) > 1000000000;
