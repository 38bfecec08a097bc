package dev.turngate.store;

import dev.turngate.dialect.Usage;
import dev.turngate.turn.Cost;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one project's figures over time, from the {@link Rollups}. */
public final class Overview {
  private static final List<Long> STEP_MINUTES =
      List.of(1L, 5L, 15L, 60L, 180L, 720L, 1440L, 10_080L);
  private static final int MAX_POINTS = 100;
  private static final int MAX_NAMES = 50;
  private static final long MINUTE_MILLIS = 60_000;
  private static final String SUMS = Rollups.SUMS.replaceAll("\\w+", "sum($0) AS $0");
  private static final String WITHIN =
      " FROM rollups WHERE project = ?1 AND dimension = ?2 AND minutes = ?3 AND minute >= ?4 AND minute < ?5";

  /** An agent's figures are of the turns that it is the root of. The others' are of calls. */
  public enum Dimension {
    AGENT,
    MODEL,
    TOOL,
    MCP_SERVER;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Sums over some turns or calls. */
  public static final class Figures {
    private final TreeMap<Integer, Long> bins = new TreeMap<>();
    public long calls;
    public long failed;
    public Usage usage = Usage.NONE;
    public Cost cost = Cost.NONE;

    private void add(ResultSet row) throws SQLException {
      bins.merge(row.getInt("bin"), row.getLong("calls"), Long::sum);
      calls += row.getLong("calls");
      failed += row.getLong("failed");
      if (row.getLong("usage_known") > 0) {
        usage =
            usage.plus(
                new Usage(row.getLong("input_tokens"), row.getLong("output_tokens"), -1, -1, -1));
      }
      cost =
          cost.plus(
              new Cost(
                  row.getLong("cost_known") > 0 ? row.getLong("cost") : -1,
                  row.getLong("cost_partial") > 0));
    }

    /** Within a tenth of the true one. Null without calls. */
    public @Nullable Double percentileMillis(int percent) {
      long seen = 0;
      for (var bin : bins.entrySet()) {
        seen += bin.getValue();
        if (seen > 0 && seen * 100 >= calls * percent) {
          return Rollups.millis(bin.getKey());
        }
      }
      return null;
    }
  }

  /**
   * The points follow each other from {@code fromMillis}.
   *
   * @param names the busiest first
   */
  public record Report(
      long fromMillis,
      long stepMillis,
      List<Figures> points,
      Figures total,
      Map<String, Figures> names) {}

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
  public Report read(Dimension by, @Nullable String name, long rangeMillis, long untilMillis)
      throws SQLException {
    long minutes = rangeMillis / MINUTE_MILLIS;
    long step =
        STEP_MINUTES.stream()
            .filter(each -> minutes / each <= MAX_POINTS)
            .findFirst()
            .orElseThrow();
    long last = untilMillis / MINUTE_MILLIS;
    Long latest = latestMinute(last);
    long end =
        ((latest == null || latest > last - minutes + step ? last : latest) / step + 1) * step;
    long from = end - Math.max(1, minutes / step) * step;
    int grain = Rollups.GRAINS.get(step < Rollups.GRAINS.get(1) ? 0 : 1);

    List<Figures> points = Stream.generate(Figures::new).limit((end - from) / step).toList();
    var total = new Figures();
    database.forEach(
        "SELECT (minute - ?4) / ?6 AS point, bin, "
            + SUMS
            + WITHIN
            + (name == null ? "" : " AND name = ?7")
            + " GROUP BY 1, 2",
        row -> {
          points.get(row.getInt("point")).add(row);
          total.add(row);
        },
        project,
        by.label(),
        grain,
        from,
        end,
        step,
        name);
    Map<String, Figures> names = new HashMap<>();
    database.forEach(
        "SELECT name, bin, %1$s %2$s AND name IN (SELECT name %2$s GROUP BY name ORDER BY sum(calls) DESC, name LIMIT ?6) GROUP BY 1, 2"
            .formatted(SUMS, WITHIN),
        row -> names.computeIfAbsent(row.getString("name"), first -> new Figures()).add(row),
        project,
        by.label(),
        grain,
        from,
        end,
        MAX_NAMES);
    Map<String, Figures> busiestFirst = new LinkedHashMap<>();
    names.entrySet().stream()
        .sorted(
            Comparator.<Map.Entry<String, Figures>>comparingLong(each -> -each.getValue().calls)
                .thenComparing(Map.Entry::getKey))
        .forEach(each -> busiestFirst.put(each.getKey(), each.getValue()));
    return new Report(from * MINUTE_MILLIS, step * MINUTE_MILLIS, points, total, busiestFirst);
  }
}
