package dev.turngate.store;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.turngate.otlp.Slice;
import dev.turngate.proto.StoreProto.TurnUsage.Row;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Adds up what one project's closed turns used. It serves one report. */
public final class UsageReport {
  /** A row takes some thousand bytes by the time that it is in a reply. */
  private static final long MAX_ROWS = Runtime.getRuntime().maxMemory() / 8000;

  /** The turns that lack a key of metadata are under null. */
  public record Result(Map<@Nullable String, Sums> rows, Sums total) {}

  private record Scored(String name, double value) {}

  private final Database database;
  private final String project;
  private final Result result = new Result(new HashMap<>(), new Sums());

  /** Another thread adds up one page while the next is read. */
  private CompletableFuture<?> page = CompletableFuture.completedFuture(null);

  private String day = "";
  private long dayEndMillis = Long.MIN_VALUE;

  UsageReport(Database database, String project) {
    this.database = database;
    this.project = project;
  }

  public Result read(Grouping by, TurnFilter filter) throws SQLException {
    Backfill.requireDone(database, filter.fromMillis());
    UsageScan.run(
        database,
        project,
        filter,
        turns -> {
          ListMultimap<Long, Scored> scores = scores(turns);
          awaitPage();
          page = CompletableFuture.runAsync(() -> addPage(by, turns, scores));
        });
    awaitPage();
    return result;
  }

  private void awaitPage() throws SQLException {
    page.join();
    if (result.rows().size() > MAX_ROWS) {
      throw new Unanswerable(
          "This report has over "
              + MAX_ROWS
              + " rows, the most that the gateway's heap allows. Choose fewer days, or add a filter.",
          false);
    }
  }

  private void addPage(
      Grouping by, List<UsageScan.Entry> turns, ListMultimap<Long, Scored> scores) {
    Dimension dimension = by instanceof Grouping.ByName names ? names.dimension() : Dimension.AGENT;
    Slice key = by instanceof Grouping.ByMetadata metadata ? Slice.of(metadata.key()) : null;
    for (UsageScan.Entry turn : turns) {
      List<Row> rows = turn.usage().rows(dimension);
      List<Scored> own = scores.isEmpty() ? List.of() : scores.get(turn.ref());
      add(result.total(), rows, own);
      for (Row row : rows) {
        String name =
            key != null
                ? turn.usage().metadata(key)
                : by instanceof Grouping.ByDay days
                    ? day(turn.usage().startMillis(), days.zone())
                    : row.getName();
        add(result.rows().computeIfAbsent(name, first -> new Sums()), List.of(row), own);
      }
    }
  }

  private static void add(Sums sums, List<Row> rows, List<Scored> scores) {
    if (!rows.isEmpty()) {
      sums.add(rows);
      for (Scored score : scores) {
        sums.addScore(score.name(), score.value());
      }
    }
  }

  /** The turns come in order, so a date is worked out once. */
  private String day(long millis, ZoneId zone) {
    if (millis >= dayEndMillis) {
      LocalDate date = LocalDate.ofInstant(Instant.ofEpochMilli(millis), zone);
      day = date.toString();
      dayEndMillis = date.plusDays(1).atStartOfDay(zone).toInstant().toEpochMilli();
    }
    return day;
  }

  /**
   * The refs of turns that began together lie together, so one range has their scores and few
   * others.
   */
  private ListMultimap<Long, Scored> scores(List<UsageScan.Entry> turns) throws SQLException {
    ListMultimap<Long, Scored> scores = ArrayListMultimap.create();
    var refs = turns.stream().mapToLong(UsageScan.Entry::ref).summaryStatistics();
    database.forEach(
        "SELECT turn, name, value FROM scores WHERE turn BETWEEN ? AND ? AND value IS NOT NULL",
        row -> scores.put(row.getLong(1), new Scored(row.getString(2), row.getDouble(3))),
        refs.getMin(),
        refs.getMax());
    return scores;
  }
}
