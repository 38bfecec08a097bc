package dev.turngate.store;

import java.sql.SQLException;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one project's figures over time, from the {@link Rollups} where those have them. */
public final class Overview {
  private static final int MAX_NAMES = 1000;
  private static final long MINUTE_MILLIS = 60_000;
  private static final String SUMS = Rollups.SUMS.replaceAll("\\w+", "sum($0) AS $0");
  private static final String WITHIN =
      " FROM rollups WHERE project = ?1 AND dimension = ?2 AND minutes = ?3 AND minute >= ?4 AND minute < ?5";

  /**
   * There is a point for each step.
   *
   * @param names the busiest first
   * @param hasMoreNames whether less busy ones are left out
   */
  public record Report(
      List<Sums> points, Sums total, Map<String, Sums> names, boolean hasMoreNames) {}

  private final Database database;
  private final String project;

  Overview(Database database, String project) {
    this.database = database;
    this.project = project;
  }

  /**
   * Returns the present, so that a turn dated in the future hides no other. If all turns are in the
   * future, returns the latest one's time.
   */
  public long defaultEnd(long nowMillis) throws SQLException {
    Long future =
        latestMinute(nowMillis / MINUTE_MILLIS) == null ? latestMinute(Long.MAX_VALUE - 1) : null;
    return future == null ? nowMillis : future * MINUTE_MILLIS;
  }

  private @Nullable Long latestMinute(long atMost) throws SQLException {
    return database.number(
        "SELECT minute" + WITHIN + " ORDER BY minute DESC LIMIT 1",
        project,
        Dimension.AGENT.label(),
        1,
        0,
        atMost + 1);
  }

  /**
   * The range ends at {@code untilMillis}; or if it would then be empty, with the latest turn
   * before.
   */
  public Steps latest(long rangeMillis, long untilMillis, ZoneId zone) throws SQLException {
    long minutes = rangeMillis / MINUTE_MILLIS;
    long last = untilMillis / MINUTE_MILLIS;
    Long latest = latestMinute(last);
    return Steps.upTo(
        latest == null || latest > last - minutes + Steps.lengthFor(minutes) ? last : latest,
        minutes,
        zone);
  }

  /** A name narrows the points and the total. */
  public Report read(Dimension by, @Nullable String name, Steps steps) throws SQLException {
    Backfill.requireDone(database, steps.millis(0));
    List<Sums> points = Stream.generate(Sums::new).limit(steps.count()).toList();
    var total = new Sums();
    for (int i = 0; i < points.size(); i++) {
      Sums point = points.get(i);
      forEach(
          "SELECT bin, " + SUMS + WITHIN + (name == null ? "" : " AND name = ?6") + " GROUP BY 1",
          by,
          steps.edges().get(i),
          steps.edges().get(i + 1),
          name,
          row -> {
            point.addRollup(row);
            total.addRollup(row);
          });
    }
    long from = steps.edges().get(0);
    long until = steps.edges().get(steps.count());
    Map<String, Long> calls = new HashMap<>();
    forEach(
        "SELECT name, sum(calls)" + WITHIN + " GROUP BY 1",
        by,
        from,
        until,
        null,
        row -> calls.merge(row.getString(1), row.getLong(2), Long::sum));
    Map<String, Sums> busiest = new LinkedHashMap<>();
    calls.entrySet().stream()
        .sorted(
            Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
        .limit(MAX_NAMES)
        .forEach(each -> busiest.put(each.getKey(), new Sums()));
    forEach(
        "SELECT name, bin, " + SUMS + WITHIN + " GROUP BY 1, 2",
        by,
        from,
        until,
        null,
        row -> {
          Sums sums = busiest.get(row.getString("name"));
          if (sums != null) {
            sums.addRollup(row);
          }
        });
    return new Report(points, total, busiest, calls.size() > MAX_NAMES);
  }

  /** Runs a query on the range's whole hours, and on the minutes before and after them. */
  private void forEach(
      String sql,
      Dimension by,
      long from,
      long until,
      @Nullable String name,
      Database.Visitor visitor)
      throws SQLException {
    long firstHour =
        Math.min(until, Math.floorDiv(from + Rollups.HOUR - 1, Rollups.HOUR) * (long) Rollups.HOUR);
    long afterHours = Math.max(firstHour, Math.floorDiv(until, Rollups.HOUR) * (long) Rollups.HOUR);
    long[] edges = {from, firstHour, afterHours, until};
    for (int i = 0; i < 3; i++) {
      if (edges[i] < edges[i + 1]) {
        database.forEach(
            sql,
            visitor,
            project,
            by.label(),
            i == 1 ? Rollups.HOUR : 1,
            edges[i],
            edges[i + 1],
            name);
      }
    }
  }

  /**
   * Reads the turns that have a pair of metadata, which the rollups do not know. It lists no names.
   */
  public Report read(String key, @Nullable String value, Steps steps) throws SQLException {
    if (value == null) {
      Report all = read(Dimension.AGENT, null, steps);
      return new Report(all.points(), all.total(), Map.of(), true);
    }
    Backfill.requireDone(database, steps.millis(0));
    List<Sums> points = Stream.generate(Sums::new).limit(steps.count()).toList();
    var total = new Sums();
    UsageScan.run(
        database,
        project,
        TurnFilter.ofMetadata(Map.of(key, value), steps.millis(0), steps.millis(steps.count())),
        turns -> {
          for (UsageScan.Entry turn : turns) {
            int found =
                Collections.binarySearch(steps.edges(), turn.usage().startMillis() / MINUTE_MILLIS);
            var rows = turn.usage().rows(Dimension.AGENT);
            points.get(found < 0 ? -found - 2 : found).add(rows);
            total.add(rows);
          }
        });
    return new Report(points, total, Map.of(), true);
  }
}
