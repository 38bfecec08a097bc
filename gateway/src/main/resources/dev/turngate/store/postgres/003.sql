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
