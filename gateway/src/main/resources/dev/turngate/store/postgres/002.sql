-- The changes of sqlite/002.sql, which explains them.

CREATE INDEX turns_by_end ON turns (session, end_nanos);
CREATE INDEX agent_turns_by_start ON turns (session, start_nanos, trace_id) WHERE agents > 0;

CREATE TABLE turn_metadata (
  session      bigint NOT NULL,
  key          bytewise NOT NULL,
  start_nanos  bigint NOT NULL,
  value        bytewise NOT NULL,
  turn         bigint NOT NULL,
  PRIMARY KEY (session, key, start_nanos, value, turn)
);
INSERT INTO turn_metadata
  SELECT session, pair.key, start_nanos, pair.value, ref FROM turns, json_each_text(turns.metadata::json) AS pair;

DROP TRIGGER turn_summed ON turns;
DROP FUNCTION sum_turn;

ALTER TABLE turns ADD COLUMN rollups bytea;
CREATE INDEX turns_to_roll_up ON turns (ref) WHERE rollups IS NULL AND open = 0;
DELETE FROM rollups;
