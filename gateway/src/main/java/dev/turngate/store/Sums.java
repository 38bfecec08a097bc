package dev.turngate.store;

import dev.turngate.dialect.Usage;
import dev.turngate.proto.StoreProto.TurnUsage.Row;
import dev.turngate.turn.Cost;
import dev.turngate.turn.CostSource;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What some turns, or some of their calls, add up to. */
public final class Sums {
  private final Latencies latencies = new Latencies();
  private final Map<String, DoubleSummaryStatistics> scores = new TreeMap<>();
  private long turns;
  private long failedTurns;
  private long failedCalls;
  private long input = Usage.UNKNOWN;
  private long output = Usage.UNKNOWN;
  private long cached = Usage.UNKNOWN;
  private long cost = Usage.UNKNOWN;
  private boolean costIsPartial;
  private int costSources;

  /** Adds rows of one turn. */
  void add(List<Row> rows) {
    long failedBefore = failedCalls;
    for (Row row : rows) {
      failedCalls += row.getFailed();
      input = row.hasInputTokens() ? Usage.add(input, row.getInputTokens()) : input;
      output = row.hasOutputTokens() ? Usage.add(output, row.getOutputTokens()) : output;
      cached = row.hasCachedTokens() ? Usage.add(cached, row.getCachedTokens()) : cached;
      cost = row.hasCost() ? Usage.add(cost, row.getCost()) : cost;
      costIsPartial |= row.getCostPartial();
      costSources |= row.getCostSources();
      for (int i = 0; i < row.getMicrosCount(); i++) {
        latencies.add(row.getMicros(i), 1);
      }
    }
    turns++;
    failedTurns += failedCalls > failedBefore ? 1 : 0;
  }

  /** Adds a row of {@link Rollups}, which knows nothing of turns, cached tokens or scores. */
  void addRollup(ResultSet row) throws SQLException {
    latencies.add(
        Latencies.micros(row.getInt("bin"), Rollups.BINS_PER_DOUBLING), row.getLong("calls"));
    failedCalls += row.getLong("failed");
    if (row.getLong("usage_known") > 0) {
      input = Usage.add(input, row.getLong("input_tokens"));
      output = Usage.add(output, row.getLong("output_tokens"));
    }
    cost = row.getLong("cost_known") > 0 ? Usage.add(cost, row.getLong("cost")) : cost;
    costIsPartial |= row.getLong("cost_partial") > 0;
  }

  void addScore(String name, double value) {
    scores.computeIfAbsent(name, first -> new DoubleSummaryStatistics()).accept(value);
  }

  public long turns() {
    return turns;
  }

  /**
   * Returns how many turns failed, or for a model, tool or MCP server, had a call of it that
   * failed.
   */
  public long failedTurns() {
    return failedTurns;
  }

  /** Where the sums are of whole turns, each turn is one call. */
  public long calls() {
    return latencies.count();
  }

  public long failedCalls() {
    return failedCalls;
  }

  public Usage usage() {
    return new Usage(input, output, cached, Usage.UNKNOWN, Usage.UNKNOWN);
  }

  public Cost cost() {
    return new Cost(cost, costIsPartial);
  }

  public List<CostSource> costSources() {
    return Stream.of(CostSource.values())
        .filter(source -> (costSources & TurnUsage.bit(source)) != 0)
        .toList();
  }

  /** Returns null without calls. */
  public @Nullable Double percentileMillis(int percent) {
    return latencies.percentileMillis(percent);
  }

  /** Returns the values of the turns' scores, by name. */
  public Map<String, DoubleSummaryStatistics> scores() {
    return scores;
  }
}
