package dev.turngate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.SpanId;
import dev.turngate.score.Score;
import dev.turngate.search.Query;
import dev.turngate.search.Tag;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Brings scores and their turns together, whichever comes first. It serves one transaction. */
final class ScoreTargets {
  /** A score's turn, and its subject with the ids that the turn adds. */
  record Found(StoredTurn turn, Score.Subject subject) {}

  private record Stored(String project, Score score) {}

  private final Database database;
  private final Tombstones tombstones;
  private final TurnRows rows;

  /** The targets that the turns of this transaction answer to. */
  private final Set<Long> offered = new HashSet<>();

  private @Nullable Boolean anyWaits;

  ScoreTargets(Database database, Tombstones tombstones) {
    this.database = database;
    this.tombstones = tombstones;
    rows = new TurnRows(database);
  }

  /** Returns the hash under which a score is found. It is stored, so it must never change. */
  static long of(String project, Score.Subject subject) {
    if (subject.sessionId() != null) {
      return ofSession(project, subject.sessionId());
    }
    return subject.hasTrace()
        ? ofTrace(new TurnKey(project, subject.traceId()))
        : subject.spanId() != 0
            ? hash(project, "span", SpanId.hex(subject.spanId()))
            : hash(project, "response", String.valueOf(subject.responseId()));
  }

  private static long ofTrace(TurnKey key) {
    return hash(key.project(), "trace", key.traceId().hex());
  }

  static long ofSession(String project, String sessionId) {
    return hash(project, "session", sessionId);
  }

  private static long hash(String project, String kind, String id) {
    return Hashing.farmHashFingerprint64()
        .hashString(project + " " + kind + " " + id, UTF_8)
        .asLong();
  }

  private static List<Long> targets(TurnKey key, List<Facts> spans) {
    var targets = new ArrayList<>(List.of(ofTrace(key)));
    for (Facts span : spans) {
      targets.add(hash(key.project(), "span", SpanId.hex(span.spanId())));
      Optional.ofNullable(span.get(Fact.RESPONSE_ID))
          .ifPresent(id -> targets.add(hash(key.project(), "response", id)));
    }
    return targets;
  }

  /**
   * Gives a turn that is about to be deleted the scores that still wait for it, and returns the ids
   * of all its scores.
   */
  static List<String> claim(Database database, TurnRows.Row turn) throws SQLException {
    List<Facts> spans =
        Chunk.ofTurn(database, turn.ref()).stream()
            .flatMap(chunk -> chunk.facts().stream())
            .toList();
    database.update(
        "UPDATE scores SET turn = ? WHERE "
            + database.engine.unindexed("turn")
            + " IS NULL AND "
            + database.engine.isAmong("target"),
        turn.ref(),
        targets(turn.key(), spans).toString());
    return database.list(
        "SELECT id FROM scores WHERE turn = ?", row -> row.getString(1), turn.ref());
  }

  /** Notes a turn that was written, for {@link #attach}. */
  void offer(TurnKey key, Turn turn) throws SQLException {
    if (anyWaits == null) {
      anyWaits = database.number("SELECT 1 FROM scores WHERE turn IS NULL LIMIT 1") != null;
    }
    offered.addAll(
        targets(key, anyWaits ? Lists.transform(turn.steps(), step -> step.facts) : List.of()));
    offered.add(ofSession(key.project(), turn.summary().sessionId()));
  }

  /**
   * Gives the offered turns their scores. Call it once the search index is written. A trace's
   * scores are all looked at again, since a late span may have divided it or sent it to another
   * exporter.
   */
  void attach() throws SQLException {
    String sql =
        "SELECT * FROM scores WHERE "
            + database.engine.isAmong("target")
            + " AND (turn IS NULL OR session_id IS NULL)";
    for (Stored each :
        offered.isEmpty()
            ? List.<Stored>of()
            : database.list(
                sql,
                row -> new Stored(row.getString("project"), ScoreRows.read(row)),
                offered.toString())) {
      Found found = find(each.project(), each.score().subject());
      if (found != null) {
        Score.Subject subject = found.subject();
        database.update(
            "UPDATE scores SET turn = ?, target = ?, trace_id = ?, span_id = ?, due_millis = 0 WHERE project = ? AND id = ?",
            found.turn().ref(),
            of(each.project(), subject),
            subject.traceId().bytes().copy(),
            subject.spanId(),
            each.project(),
            each.score().id());
      }
    }
  }

  /** A session's score goes with its latest turn. Returns null if the turn is not stored. */
  @Nullable Found find(String project, Score.Subject subject) throws SQLException {
    if (subject.sessionId() != null) {
      StoredTurn latest =
          database.first(
              Columns.TURNS
                  + " WHERE session = (SELECT ref FROM sessions WHERE project = ? AND id = ?) ORDER BY start_nanos DESC, trace_id DESC LIMIT 1",
              Columns::turn,
              project,
              subject.sessionId());
      return latest == null ? null : new Found(latest, subject.in(latest.traceId(), 0));
    }
    if (subject.hasTrace()) {
      return inTrace(new TurnKey(project, subject.traceId()), subject);
    }
    String tag =
        subject.spanId() != 0
            ? Tag.ofSpan(subject.spanId())
            : Tag.RESPONSE.of(String.valueOf(subject.responseId()));
    var matches = new Matches(database, project, TurnFilter.NONE, Query.ALL.and(tag));
    Long ref = database.number(matches.sql, matches.parameters(0, Long.MAX_VALUE, 1));
    TurnRows.Row row = ref == null ? null : rows.get(ref);
    return row == null || !row.project().equals(project) ? null : withStep(row.turn(), subject);
  }

  /** Where a turn of the trace was deleted, only a span shows that the score is of another. */
  private @Nullable Found inTrace(TurnKey key, Score.Subject subject) throws SQLException {
    List<TurnRows.Row> turns = rows.of(key);
    boolean hasDeleted = tombstones.cover(key);
    for (TurnRows.Row row :
        turns.size() > 1 || hasDeleted || subject.responseId() != null
            ? turns
            : List.<TurnRows.Row>of()) {
      Found found = withStep(row.turn(), subject);
      if (found != null) {
        return found;
      }
    }
    return turns.isEmpty() || hasDeleted ? null : new Found(turns.get(0).turn(), subject);
  }

  private @Nullable Found withStep(StoredTurn turn, Score.Subject subject) throws SQLException {
    return Chunk.ofTurn(database, turn.ref()).stream()
        .flatMap(chunk -> chunk.facts().stream())
        .filter(
            facts ->
                subject.spanId() != 0
                    ? facts.spanId() == subject.spanId()
                    : subject.responseId() != null
                        && subject.responseId().equals(facts.get(Fact.RESPONSE_ID)))
        .findFirst()
        .map(facts -> new Found(turn, subject.in(turn.traceId(), facts.spanId())))
        .orElse(null);
  }
}
