package dev.turngate.store;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import dev.turngate.score.Score;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The scores that have found their closed turn, and may have to follow it to other exporters. */
public final class DueScores {
  private static final int AT_ONCE = 500;

  /** A node that takes scores has this long to forward them, and then another may. */
  private static final Duration LEASE = Duration.ofMinutes(1);

  private static final String ANY_DUE =
      "SELECT 1 FROM scores WHERE due_millis <= ? AND turn IS NOT NULL LIMIT 1";
  private static final String DUE =
      "SELECT scores.*, verdict FROM scores %s turns ON ref = turn WHERE due_millis <= ? AND turn IS NOT NULL AND open = 0 ORDER BY due_millis LIMIT "
          + AT_ONCE;

  /**
   * One score with the ids that its turn adds.
   *
   * @param destinations the exporters that took its turn, each with the id of its privacy
   * @param sentTo the exporters that have the score
   * @param wasEarly whether they got it before its turn
   */
  public record Due(
      String project,
      Score score,
      Map<String, Integer> destinations,
      Set<String> sentTo,
      boolean wasEarly) {}

  /** Returns once the scores are durable on their way. */
  public interface Forwarder {
    void forward(List<Due> scores) throws IOException;
  }

  private DueScores() {}

  /** Forwards a bounded number, and returns whether more may be due. */
  static boolean forward(Engine engine, long nowMillis, Forwarder forwarder)
      throws SQLException, IOException {
    long leaseEnd = nowMillis + LEASE.toMillis();
    List<Due> taken = engine.write(database -> take(database, nowMillis, leaseEnd));
    if (taken.isEmpty()) {
      return false;
    }
    forwarder.forward(taken);
    return engine.write(
        database -> {
          database.lockAll();
          for (Due due : taken) {
            // A score that was replaced meanwhile has lost its lease, and stays due.
            database.update(
                "UPDATE scores SET due_millis = NULL, early = 0, sent_to = ? WHERE project = ? AND id = ? AND due_millis = ?",
                String.join(" ", Sets.union(due.sentTo(), due.destinations().keySet())),
                due.project(),
                due.score().id(),
                leaseEnd);
          }
          return taken.size() == AT_ONCE;
        });
  }

  private static List<Due> take(Database database, long nowMillis, long leaseEnd)
      throws SQLException {
    String sql = DUE.formatted(database.engine.orderedJoin());
    // The first query spares the join, for which a server without statistics may read every turn.
    if (database.number(ANY_DUE, nowMillis) == null
        || database.list(sql, row -> true, nowMillis).isEmpty()) {
      return List.of();
    }
    database.lockAll();
    List<Due> taken =
        database.list(
            sql,
            row ->
                new Due(
                    row.getString("project"),
                    ScoreRows.read(row),
                    StoredVerdict.read(row).destinations(),
                    Set.copyOf(Splitter.on(' ').splitToList(row.getString("sent_to"))),
                    row.getLong("early") > 0),
            nowMillis);
    for (Due due : taken) {
      database.update(
          "UPDATE scores SET due_millis = ? WHERE project = ? AND id = ?",
          leaseEnd,
          due.project(),
          due.score().id());
    }
    return taken;
  }
}
