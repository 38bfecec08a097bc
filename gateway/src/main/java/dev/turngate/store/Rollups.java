package dev.turngate.store;

import com.google.common.primitives.Longs;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Slice;
import dev.turngate.proto.StoreProto;
import dev.turngate.turn.Cost;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Turn;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Keeps the sums behind the overview. It serves one transaction. A row is what one agent, model,
 * tool or MCP server did in the turns that began in one minute or hour, and took about equally
 * long.
 */
final class Rollups {
  static final List<Integer> GRAINS = List.of(1, 60);
  static final String SUMS =
      "calls, failed, input_tokens, output_tokens, usage_known, cost, cost_known, cost_partial";
  static final int SUM_COUNT = 8;

  /** Durations that differ by under 19% may share a bin. */
  private static final int BINS_PER_DOUBLING = 4;

  private static final String KEY = "project, dimension, minutes, minute, name, bin";
  private static final String ADD =
      "INSERT INTO rollups VALUES (?%s) ON CONFLICT (%s) DO UPDATE SET %s"
          .formatted(
              ", ?".repeat(5 + SUM_COUNT),
              KEY,
              SUMS.replaceAll("\\w+", "$0 = rollups.$0 + excluded.$0"));
  private static final String DROP_EMPTY =
      "DELETE FROM rollups WHERE (%s) = (?, ?, ?, ?, ?, ?) AND calls = 0 AND usage_known = 0"
          .formatted(KEY);

  private record Key(
      String project, String dimension, int minutes, long minute, String name, int bin) {}

  private record Row(Overview.Dimension dimension, String name, int bin) {}

  private final Database database;
  private final Map<Key, long[]> changes = new HashMap<>();

  Rollups(Database database) {
    this.database = database;
  }

  private static int bin(long nanos) {
    return (int) (Math.log(Math.max(1, nanos / 1000.0)) / Math.log(2) * BINS_PER_DOUBLING);
  }

  /** The middle of a bin. */
  static double millis(int bin) {
    return Math.pow(2, (bin + 0.5) / BINS_PER_DOUBLING) / 1000;
  }

  /**
   * Returns what a closed turn adds. It is stored with the turn, so that exactly the same is
   * subtracted later, even if the rules have changed by then.
   */
  static Slice contribution(Turn turn) {
    Summary summary = turn.summary();
    Map<Row, long[]> rows = new LinkedHashMap<>();
    add(
        rows,
        Overview.Dimension.AGENT,
        summary.agentId(),
        summary.endNanos() - summary.startNanos(),
        sums(true, summary.outcome(), summary.usage(), summary.cost()));
    for (Step step : turn.steps()) {
      boolean generation = step.type() == SpanType.GENERATION;
      if (generation || step.counted().isKnown()) {
        add(
            rows,
            Overview.Dimension.MODEL,
            step.countedModel(),
            step.durationNanos(),
            sums(generation, step.outcome(), step.counted(), step.countedCost()));
      }
      if (step.type() == SpanType.TOOL) {
        long[] call = sums(true, step.outcome(), Usage.NONE, Cost.NONE);
        add(rows, Overview.Dimension.TOOL, step.toolName(), step.durationNanos(), call);
        String server = step.get(Fact.MCP_SERVER);
        if (server != null) {
          add(rows, Overview.Dimension.MCP_SERVER, server, step.durationNanos(), call);
        }
      }
    }
    var contribution =
        StoreProto.Contribution.newBuilder()
            .setMinute(TimeUnit.NANOSECONDS.toMinutes(summary.startNanos()));
    rows.forEach(
        (row, sums) ->
            contribution
                .addRowsBuilder()
                .setDimension(row.dimension().label())
                .setName(row.name())
                .setBin(row.bin())
                .addAllSums(Longs.asList(sums)));
    return Slice.of(contribution.build().toByteArray());
  }

  private static void add(
      Map<Row, long[]> rows, Overview.Dimension dimension, String name, long nanos, long[] sums) {
    long[] total =
        rows.computeIfAbsent(new Row(dimension, name, bin(nanos)), first -> new long[SUM_COUNT]);
    Arrays.setAll(total, i -> total[i] + sums[i]);
  }

  /** {@code sign} is -1 to take a turn's contribution out again. An empty one adds nothing. */
  void add(String project, Slice contribution, int sign) throws SQLException {
    try {
      var turn = StoreProto.Contribution.parseFrom(contribution.buffer());
      for (var row : turn.getRowsList()) {
        add(
            new Key(project, row.getDimension(), 1, turn.getMinute(), row.getName(), row.getBin()),
            sign,
            Longs.toArray(row.getSumsList()));
      }
    } catch (InvalidProtocolBufferException e) {
      throw new SQLException("a turn's rollups are damaged", e);
    }
  }

  private static long[] sums(boolean isCall, Outcome outcome, Usage usage, Cost cost) {
    return new long[] {
      isCall ? 1 : 0,
      isCall && outcome == Outcome.FAILED ? 1 : 0,
      Math.max(0, usage.input()),
      Math.max(0, usage.output()),
      usage.isKnown() ? 1 : 0,
      Math.max(0, cost.nanos()),
      cost.nanos() < 0 ? 0 : 1,
      cost.partial() ? 1 : 0
    };
  }

  private void add(Key key, int sign, long[] sums) {
    long[] total = changes.computeIfAbsent(key, first -> new long[SUM_COUNT]);
    Arrays.setAll(total, i -> total[i] + sign * sums[i]);
  }

  /** Call it last: other writers wait for these rows. They go in one order, so none deadlocks. */
  void flush() throws SQLException {
    int hour = GRAINS.get(1);
    Map.copyOf(changes)
        .forEach(
            (key, sums) ->
                add(
                    new Key(
                        key.project(),
                        key.dimension(),
                        hour,
                        key.minute() / hour * hour,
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
        database.update(
            ADD, Stream.concat(Stream.of(place), LongStream.of(sums).boxed()).toArray());
      }
      if (LongStream.of(sums).anyMatch(sum -> sum < 0)) {
        database.update(DROP_EMPTY, place);
      }
    }
  }
}
