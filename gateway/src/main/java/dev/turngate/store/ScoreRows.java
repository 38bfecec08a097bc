package dev.turngate.store;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreEvents;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.TurnKey;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The table of scores. A score belongs to one turn, and waits here until that has come. */
final class ScoreRows {
  /** A turn or a session shows its latest scores, up to so many. */
  private static final int MAX_SHOWN = 200;

  private static final Duration MAX_WAIT = Duration.ofDays(30);
  private static final String LATEST = " ORDER BY time_nanos DESC, id LIMIT " + MAX_SHOWN;

  /** In a cluster, an older score may come after the one that replaces it. */
  private static final String PUT =
      """
      INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)
      ON CONFLICT (project, id) DO UPDATE SET %s
      WHERE excluded.time_nanos >= scores.time_nanos
      """
          .formatted(
              "target, turn, trace_id, span_id, session_id, response_id, name, value, label, comment, annotator, time_nanos, stored_millis, sent_to, early, due_millis"
                  .replaceAll("\\w+", "$0 = excluded.$0"));

  private ScoreRows() {}

  static Score read(ResultSet row) throws SQLException {
    double value = row.getDouble("value");
    Double known = row.wasNull() ? null : value;
    return new Score(
        row.getString("id"),
        row.getString("name"),
        known,
        row.getString("label"),
        row.getString("comment"),
        row.getString("annotator"),
        new Score.Subject(
            TraceId.of(Slice.of(row.getBytes("trace_id"))),
            row.getLong("span_id"),
            row.getString("session_id"),
            row.getString("response_id")),
        row.getLong("time_nanos"));
  }

  /** Returns the turn with its scores, the earliest first. */
  static StoredTurn with(Database database, StoredTurn turn) throws SQLException {
    return new StoredTurn(
        turn.ref(),
        turn.traceId(),
        turn.part(),
        turn.open(),
        turn.summary(),
        turn.text(),
        turn.alerts(),
        Lists.reverse(
            database.list(
                "SELECT * FROM scores WHERE turn = ?" + LATEST, ScoreRows::read, turn.ref())));
  }

  static List<Score> ofSession(Database database, String project, String sessionId)
      throws SQLException {
    return Lists.reverse(
        database.list(
            "SELECT * FROM scores WHERE target = ? AND "
                + database.engine.unindexed("project")
                + " = ?"
                + LATEST,
            ScoreRows::read,
            ScoreTargets.ofSession(project, sessionId),
            project));
  }

  /** Stores the scores among these logs, and returns how many it kept. All must be locked. */
  static int write(ExportRecord logs, Database database, Tombstones tombstones)
      throws SQLException {
    String project = logs.key().project();
    var targets = new ScoreTargets(database, tombstones);
    int kept = 0;
    for (Item log : Requests.items(logs.body().plain())) {
      Score score = ScoreEvents.read(log);
      if (score == null || tombstones.coverScore(project, score.id())) {
        continue;
      }
      ScoreTargets.Found found = targets.find(project, score.subject());
      Score.Subject subject = found == null ? score.subject() : found.subject();
      if (found != null
          || !subject.hasTrace()
          || !tombstones.cover(new TurnKey(project, subject.traceId()))) {
        kept++;
        database.update(
            PUT,
            project,
            score.id(),
            ScoreTargets.of(project, subject),
            found == null ? null : Long.valueOf(found.turn().ref()),
            subject.traceId().bytes().copy(),
            subject.spanId(),
            subject.sessionId(),
            subject.responseId(),
            score.name(),
            score.value(),
            score.label(),
            score.comment(),
            score.annotator(),
            score.timeNanos() > 0
                ? score.timeNanos()
                : TimeUnit.MILLISECONDS.toNanos(logs.timeMillis()),
            logs.timeMillis(),
            String.join(" ", logs.destinations().keySet()),
            found == null || found.turn().open());
      }
    }
    return kept;
  }

  /** Has the turn's scores wait again, since its spans move to another turn. */
  static void detach(Database database, long turn) throws SQLException {
    database.update("UPDATE scores SET turn = NULL WHERE turn = ?", turn);
  }

  /** Deletes the scores whose turn has not come in time. */
  static boolean expire(Database database, long nowMillis, Duration maxAge) throws SQLException {
    database.update(
        "DELETE FROM scores WHERE turn IS NULL AND stored_millis < ?",
        nowMillis - Comparators.min(MAX_WAIT, maxAge).toMillis());
    return true;
  }
}
