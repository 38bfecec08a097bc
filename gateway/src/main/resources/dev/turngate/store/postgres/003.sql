-- The changes of sqlite/003.sql, which explains them.

ALTER TABLE chunks ADD COLUMN depth bigint NOT NULL DEFAULT 0;

CREATE TABLE chunk_sources (
  source_turn  bigint NOT NULL,
  chunk        bigint NOT NULL,
  turn         bigint NOT NULL,
  PRIMARY KEY (source_turn, chunk)
);
CREATE INDEX chunk_sources_by_turn ON chunk_sources (turn);

-- A chunk's body can now change, so `sizes` follows updates too.
CREATE FUNCTION sum_new_size() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO sizes VALUES (pg_backend_pid(), octet_length(new.body) - octet_length(old.body))
  ON CONFLICT (backend) DO UPDATE SET bytes = sizes.bytes + excluded.bytes;
  RETURN NULL;
END $$;
CREATE TRIGGER chunk_resized AFTER UPDATE ON chunks FOR EACH ROW EXECUTE FUNCTION sum_new_size();

CREATE TABLE responses (
  minute       bigint NOT NULL,
  hash         bigint NOT NULL,
  turn         bigint NOT NULL,
  origin       bigint NOT NULL,
  start_nanos  bigint NOT NULL,
  end_nanos    bigint NOT NULL,
  tokens       bigint NOT NULL,
  calls        bigint NOT NULL,
  PRIMARY KEY (minute, hash, turn)
);
CREATE INDEX responses_by_turn ON responses (turn);
