package dev.turngate.store;

import dev.turngate.dialect.Enriched;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TurnKey;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a turn's summary row, and its session's rows in step with it. */
final class TurnRows {

  /**
   * A ref is a time in milliseconds, and this many bits to tell apart the turns that start in it.
   */
  private static final int REF_BITS = 12;

  /** A stored turn, where it is listed, and where it was routed. */
  record Row(
      StoredTurn turn,
      String project,
      long session,
      long position,
      String tiebreak,
      StoredVerdict verdict) {
    TurnKey key() {
      return new TurnKey(project, turn.traceId());
    }

    long ref() {
      return turn.ref();
    }

    Summary summary() {
      return turn.summary();
    }
  }

  /** What the spans of a turn, or of one part of it, come to. */
  record Draft(
      TurnKey key,
      int part,
      boolean open,
      Summary summary,
      QuestionAndAnswer text,
      StoredVerdict verdict) {}

  private final Database database;
  private final SessionRows sessions;

  TurnRows(Database database) {
    this.database = database;
    sessions = new SessionRows(database);
  }

  static long firstRefAt(long millis) {
    return Math.min(Math.max(0, millis), Long.MAX_VALUE >> REF_BITS) << REF_BITS;
  }

  static long millisOf(long ref) {
    return ref >> REF_BITS;
  }

  /** Returns the trace's turns, in the order of their parts. */
  List<Row> of(TurnKey key) throws SQLException {
    return database.list(
        Columns.TURNS + " WHERE project = ? AND trace_id = ? ORDER BY part",
        TurnRows::row,
        key.project(),
        key.traceId().bytes().copy());
  }

  long count(TurnKey key) throws SQLException {
    return Objects.requireNonNull(
        database.number(
            "SELECT count(*) FROM turns WHERE project = ? AND trace_id = ?",
            key.project(),
            key.traceId().bytes().copy()));
  }

  Row get(long ref) throws SQLException {
    return Objects.requireNonNull(find(ref));
  }

  @Nullable Row find(long ref) throws SQLException {
    return database.first(Columns.TURNS + " WHERE ref = ?", TurnRows::row, ref);
  }

  private static Row row(ResultSet row) throws SQLException {
    return new Row(
        Columns.turn(row),
        row.getString("project"),
        row.getLong("session"),
        row.getLong("position"),
        row.getString("tiebreak"),
        StoredVerdict.read(row));
  }

  /** Returns the turn's ref. */
  long save(@Nullable Row before, Draft now) throws SQLException {
    Summary summary = now.summary();
    database.lock(
        Stream.of(summary, before == null ? summary : before.turn().summary())
            .map(each -> Watches.Session.of(now.key().project(), each.sessionId())));
    Long known = sessions.find(now.key().project(), summary.sessionId());
    long session =
        known == null ? sessions.create(now.key().project(), summary, now.open()) : known;
    long ref = before == null ? newRef(summary.startNanos()) : before.turn().ref();
    if (before != null) {
      delete(before);
    }
    String id = known == null ? summary.turnId() : freeId(session, now);
    insert(ref, session, id, before, now);
    sessions.addMetadata(session, ref, summary);
    if (known != null) {
      var change = new SessionRows.Totals().add(summary, now.open(), 1);
      sessions.update(
          session,
          before != null && before.session() == session ? change.remove(before.turn()) : change);
    }
    if (before != null) {
      Summary was = before.turn().summary();
      if (before.session() != session || !was.turnId().equals(id)) {
        database.update(
            "INSERT INTO former_turns VALUES (?, ?, ?) ON CONFLICT (session, id) DO UPDATE SET turn = excluded.turn",
            before.session(),
            was.turnId(),
            ref);
      }
      if (before.session() != session) {
        sessions.update(before.session(), new SessionRows.Totals().remove(before.turn()));
      }
    }
    return ref;
  }

  /** A turn that is not stored yet learns of its alerts from its own revisions. */
  void addAlert(Revision alert) throws SQLException {
    for (Row row : of(alert.key())) {
      if (!alert.release().isOneOfSeveral()
          || row.summary().sessionId().equals(alert.summary().sessionId())) {
        database.update(
            "UPDATE turns SET verdict = ? WHERE ref = ?",
            row.verdict().after(alert).stored().toByteArray(),
            row.ref());
      }
    }
  }

  /** The caller then takes the turn out of its session's totals. */
  void delete(Row row) throws SQLException {
    database.update("DELETE FROM turns WHERE ref = ?", row.turn().ref());
    sessions.removeMetadata(row.session(), row.turn().ref(), row.turn().summary());
  }

  private void insert(long ref, long session, String id, @Nullable Row before, Draft now)
      throws SQLException {
    Summary summary = now.summary();
    Map<String, @Nullable Object> row = new LinkedHashMap<>(Columns.summed(summary, now.open()));
    row.put("ref", ref);
    row.put("project", now.key().project());
    row.put("trace_id", now.key().traceId().bytes().copy());
    row.put("part", now.part());
    row.put("position", before == null ? summary.startNanos() : before.position());
    row.put(
        "tiebreak",
        before == null
            ? summary.turnId() + " " + now.key().traceId().hex() + " " + now.part()
            : before.tiebreak());
    row.put("session", session);
    row.put("id", id);
    row.put("outcome", summary.outcome().label());
    row.put("start_nanos", summary.startNanos());
    row.put("end_nanos", summary.endNanos());
    row.put("agent_id", summary.agentId());
    row.put("agent_name", summary.agentName());
    row.put("model", summary.model());
    row.put("error", summary.error());
    row.put("metadata", Columns.json(summary.metadata()));
    row.put("question", now.text().question());
    row.put("answer", now.text().answer());
    row.put("verdict", now.verdict().stored().toByteArray());
    database.insert("turns", row);
  }

  private long newRef(long startNanos) throws SQLException {
    for (long millis = startNanos / 1_000_000; ; millis++) {
      Long ref = database.engine.freeRef(database, firstRefAt(millis), firstRefAt(millis + 1));
      if (ref != null) {
        return ref;
      }
    }
  }

  /** An id is a cursor, so two turns of a session cannot share one. */
  private String freeId(long session, Draft now) throws SQLException {
    String id = now.summary().turnId();
    for (int n = 1;
        database.number("SELECT 1 FROM turns WHERE session = ? AND id = ?", session, id) != null;
        n++) {
      id = Enriched.TURN_PREFIX + now.key().traceId().hex() + (n == 1 ? "" : "_" + n);
    }
    return id;
  }
}
