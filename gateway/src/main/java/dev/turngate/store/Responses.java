package dev.turngate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Step;
import dev.turngate.turn.Turn;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Finds the stored turns that hold nothing but model calls which another turn has too. */
final class Responses {
  private static final long MINUTE_NANOS = 60_000_000_000L;

  /** The calls {@code own} and {@code other} are one call, as two instrumentations saw it. */
  private static final String PAIRS =
      """
       FROM responses AS own CROSS JOIN responses AS other
      WHERE other.minute IN (own.minute - 1, own.minute, own.minute + 1)
        AND other.hash = own.hash AND other.turn <> own.turn AND other.origin <> own.origin
        AND other.start_nanos < own.end_nanos AND own.start_nanos < other.end_nanos
      """;

  /**
   * The report with more tokens stays. Between equals, the outer instrumentation's began first, and
   * stays.
   */
  private static final String IS_REPEAT =
      "SELECT 1"
          + PAIRS
          + " AND own.turn = ? AND other.tokens >= own.tokens AND (other.calls = 0 OR other.tokens > own.tokens"
          + " OR (other.start_nanos, other.turn) < (own.start_nanos, own.turn))"
          + " GROUP BY own.calls HAVING count(DISTINCT own.hash) = own.calls";

  private Responses() {}

  /** Returns whether the turn has a call with a response id. */
  static boolean add(Database database, long ref, String project, Turn turn) throws SQLException {
    long calls = isOnlyCalls(turn) ? turn.summary().figures().get(Figure.GENERATIONS) : 0;
    boolean any = false;
    for (Step step : turn.steps()) {
      String id = step.responseId();
      if (id != null) {
        any = true;
        database.append(
            "responses",
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            step.facts.endNanos() / MINUTE_NANOS,
            Hashing.farmHashFingerprint64().hashString(project + " " + id, UTF_8).asLong(),
            ref,
            (long) step.facts.origin(),
            step.facts.startNanos(),
            step.facts.endNanos(),
            step.usage().known(),
            calls);
      }
    }
    return any;
  }

  /**
   * A span of the application's own that names a session is worth keeping, and so is a retrieval.
   */
  private static boolean isOnlyCalls(Turn turn) {
    for (Step step : turn.steps()) {
      boolean isOwnWork =
          step.type() != SpanType.OTHER || step.isLookup() || step.get(Fact.SESSION_ID) != null;
      if (step.type() != SpanType.GENERATION && isOwnWork) {
        return false;
      }
    }
    return true;
  }

  static void remove(Database database, long ref) throws SQLException {
    database.update("DELETE FROM responses WHERE turn = ?", ref);
  }

  /** Returns the repeats among these turns and the turns that share a call with them. */
  static Set<Long> repeats(Database database, Collection<Long> turns) throws SQLException {
    Set<Long> suspects = new TreeSet<>();
    if (!turns.isEmpty()) {
      database.forEach(
          "SELECT own.turn, other.turn" + PAIRS + " AND " + database.engine.isAmong("own.turn"),
          row -> suspects.addAll(List.of(row.getLong(1), row.getLong(2))),
          List.copyOf(turns).toString());
    }
    Set<Long> repeats = new TreeSet<>();
    for (long ref : suspects) {
      if (database.number(IS_REPEAT, ref) != null) {
        repeats.add(ref);
      }
    }
    return repeats;
  }
}
