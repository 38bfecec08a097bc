package dev.turngate.store;

import dev.turngate.otlp.Slice;
import dev.turngate.search.Query;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Reads the usage of the closed turns that meet a filter, in the order of their start. */
final class UsageScan {
  /** PostgreSQL's driver holds a whole result, so the turns are read in pages. */
  private static final int TURNS_AT_ONCE = 10_000;

  private static final int REFS_AT_ONCE = 200_000;
  private static final String PAGE =
      "SELECT turn, body FROM turn_usage WHERE project = ? AND (start_millis, turn) > (?, ?) AND start_millis < ? ORDER BY start_millis, turn LIMIT ?";

  record Entry(long ref, TurnUsage usage) {}

  /** Takes one page. */
  interface Visitor {
    void accept(List<Entry> turns) throws SQLException;
  }

  private UsageScan() {}

  static void run(Database database, String project, TurnFilter filter, Visitor visitor)
      throws SQLException {
    long[] wanted = filter.isOnlyTime() ? null : matchingRefs(database, project, filter);
    long millis = filter.fromMillis();
    long ref = -1;
    for (boolean more = wanted == null || wanted.length > 0; more; ) {
      List<Entry> page =
          database.list(
              PAGE,
              row -> new Entry(row.getLong(1), new TurnUsage(Slice.of(row.getBytes(2)))),
              project,
              millis,
              ref,
              filter.untilMillis(),
              TURNS_AT_ONCE);
      visitor.accept(
          wanted == null
              ? page
              : page.stream()
                  .filter(turn -> Arrays.binarySearch(wanted, turn.ref()) >= 0)
                  .toList());
      more = page.size() == TURNS_AT_ONCE;
      if (more) {
        millis = page.get(page.size() - 1).usage().startMillis();
        ref = page.get(page.size() - 1).ref();
      }
    }
  }

  /**
   * A ref is from the start that was first known, and a late span moves the start. So the time does
   * not narrow these.
   */
  private static long[] matchingRefs(Database database, String project, TurnFilter filter)
      throws SQLException {
    var matches = new Matches(database, project, filter, Query.parse(filter.words()));
    LongStream.Builder refs = LongStream.builder();
    for (long before = Long.MAX_VALUE; before > 0; ) {
      List<Long> page =
          database.list(
              matches.sql, row -> row.getLong(1), matches.parameters(0, before, REFS_AT_ONCE));
      page.forEach(refs::add);
      before = page.size() < REFS_AT_ONCE ? 0 : page.get(page.size() - 1);
    }
    return refs.build().sorted().toArray();
  }
}
