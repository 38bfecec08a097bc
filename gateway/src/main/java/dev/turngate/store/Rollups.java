package dev.turngate.store;

import dev.turngate.otlp.Slice;
import dev.turngate.proto.StoreProto.TurnUsage.Row;
import dev.turngate.turn.Turn;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Keeps each closed turn's usage, and the sums behind the overview. It serves one transaction. A
 * sum is what one agent, model, tool or MCP server did in the turns that began in one minute or
 * hour, and took about equally long.
 */
final class Rollups {
  static final int HOUR = 60;
  static final String SUMS =
      "calls, failed, input_tokens, output_tokens, usage_known, cost, cost_known, cost_partial";

  /** Durations that differ by under 19% may share a bin. */
  static final int BINS_PER_DOUBLING = 4;

  private static final int SUM_COUNT = 8;
  private static final String KEY = "project, dimension, minutes, minute, name, bin";
  private static final String ADD =
      "VALUES (?%s) ON CONFLICT (%s) DO UPDATE SET %s"
          .formatted(
              ", ?".repeat(5 + SUM_COUNT),
              KEY,
              SUMS.replaceAll("\\w+", "$0 = rollups.$0 + excluded.$0"));
  private static final String DROP_EMPTY =
      "DELETE FROM rollups WHERE (%s) = (?, ?, ?, ?, ?, ?) AND calls = 0 AND usage_known = 0"
          .formatted(KEY);

  private record Key(
      String project, String dimension, int minutes, long minute, String name, int bin) {}

  private final Database database;
  private final Map<Key, long[]> changes = new HashMap<>();

  Rollups(Database database) {
    this.database = database;
  }

  void add(String project, long ref, Turn turn) throws SQLException {
    var usage = TurnUsage.of(turn);
    database.append(
        "turn_usage",
        "VALUES (?, ?, ?, ?)",
        project,
        usage.startMillis(),
        ref,
        usage.encoded().copy());
    add(project, usage, 1);
  }

  /** Subtracts exactly what the turn added, even if the rules have changed since. */
  void remove(TurnRows.Row turn) throws SQLException {
    byte[] stored =
        database.first(
            "DELETE FROM turn_usage WHERE project = ? AND start_millis = ? AND turn = ? RETURNING body",
            row -> row.getBytes(1),
            turn.project(),
            TurnUsage.startMillis(turn.summary()),
            turn.ref());
    if (stored != null) {
      add(turn.project(), new TurnUsage(Slice.of(stored)), -1);
    }
  }

  private void add(String project, TurnUsage usage, int sign) throws SQLException {
    long minute = TimeUnit.MILLISECONDS.toMinutes(usage.startMillis());
    for (Dimension dimension : Dimension.values()) {
      for (Row row : usage.rows(dimension)) {
        // All but the number of calls goes with the first call, since only latency is read by bin.
        for (int i = 0; i < Math.max(1, row.getMicrosCount()); i++) {
          int bin =
              row.getMicrosCount() == 0 ? 0 : Latencies.bin(row.getMicros(i), BINS_PER_DOUBLING);
          add(
              new Key(project, dimension.label(), 1, minute, row.getName(), bin),
              sign,
              i == 0 ? sums(row) : new long[] {1});
        }
      }
    }
  }

  private static long[] sums(Row row) {
    return new long[] {
      Math.min(1, row.getMicrosCount()),
      row.getFailed(),
      row.getInputTokens(),
      row.getOutputTokens(),
      row.hasInputTokens() || row.hasOutputTokens() ? 1 : 0,
      row.getCost(),
      row.hasCost() ? 1 : 0,
      row.getCostPartial() ? 1 : 0
    };
  }

  private void add(Key key, int sign, long[] sums) {
    long[] total = changes.computeIfAbsent(key, first -> new long[SUM_COUNT]);
    for (int i = 0; i < sums.length; i++) {
      total[i] += sign * sums[i];
    }
  }

  /** Call it last: other writers wait for these rows. They go in one order, so none deadlocks. */
  void flush() throws SQLException {
    database.sendRows();
    Map.copyOf(changes)
        .forEach(
            (key, sums) ->
                add(
                    new Key(
                        key.project(),
                        key.dimension(),
                        HOUR,
                        key.minute() / HOUR * HOUR,
                        key.name(),
                        key.bin()),
                    1,
                    sums));
    Map<String, Key> ordered = new TreeMap<>();
    changes.keySet().forEach(key -> ordered.put(key.toString(), key));
    for (Key key : ordered.values()) {
      long[] sums = Objects.requireNonNull(changes.get(key));
      Object[] place = {
        key.project(), key.dimension(), key.minutes(), key.minute(), key.name(), key.bin()
      };
      if (LongStream.of(sums).anyMatch(sum -> sum != 0)) {
        database.append(
            "rollups", ADD, Stream.concat(Stream.of(place), LongStream.of(sums).boxed()).toArray());
      }
      if (LongStream.of(sums).anyMatch(sum -> sum < 0)) {
        database.update(DROP_EMPTY, place);
      }
    }
  }
}
