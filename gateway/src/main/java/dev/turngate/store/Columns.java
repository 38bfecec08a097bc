package dev.turngate.store;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableMap;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Cost;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Figures;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Summary;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Rows into values, and values into parameters. */
final class Columns {
  /**
   * For each summed column that can be unknown, the column of {@code sessions} that counts the
   * turns that know it.
   */
  static final Map<String, String> KNOWN_COUNTS =
      ImmutableMap.of(
          "input_tokens",
          "input_known",
          "output_tokens",
          "output_known",
          "cache_read_tokens",
          "cache_read_known",
          "cache_write_tokens",
          "cache_write_known",
          "reasoning_tokens",
          "reasoning_known",
          "cost",
          "cost_known");

  /** The start of a query that {@link #turn} can read. */
  static final String TURNS =
      "SELECT turns.*, (SELECT id FROM sessions WHERE ref = turns.session) AS session_id FROM turns";

  private Columns() {}

  static StoredTurn turn(ResultSet row) throws SQLException {
    return new StoredTurn(
        row.getLong("ref"),
        TraceId.of(Slice.of(row.getBytes("trace_id"))),
        row.getInt("part"),
        row.getInt("open") > 0,
        new Summary(
            row.getString("session_id"),
            row.getString("id"),
            Outcome.ofLabel(row.getString("outcome")),
            row.getLong("start_nanos"),
            row.getLong("end_nanos"),
            usage(row),
            cost(row),
            row.getString("agent_id"),
            row.getString("agent_name"),
            row.getString("model"),
            row.getString("error"),
            figures(row),
            metadata(row.getString("metadata"))),
        new QuestionAndAnswer(row.getString("question"), row.getString("answer")),
        StoredVerdict.read(row).stored().getAlertsList(),
        List.of());
  }

  static Page.Place place(ResultSet row) throws SQLException {
    return new Page.Place(row.getLong(1), row.getString(2));
  }

  static Figures figures(ResultSet row) throws SQLException {
    Map<Figure, Long> values = new EnumMap<>(Figure.class);
    for (Figure figure : Figure.ALL) {
      values.put(figure, row.getLong(figure.label()));
    }
    return new Figures(values);
  }

  /**
   * Returns the columns of a turn that its session sums under the same names. A null value is
   * unknown.
   */
  static Map<String, @Nullable Long> summed(Summary turn, boolean open) {
    Map<String, @Nullable Long> columns = new LinkedHashMap<>();
    columns.put("open", open ? 1L : 0);
    Figure.ALL.forEach(figure -> columns.put(figure.label(), turn.figures().get(figure)));
    Usage usage = turn.usage();
    columns.put("input_tokens", Usage.orNull(usage.input()));
    columns.put("output_tokens", Usage.orNull(usage.output()));
    columns.put("cache_read_tokens", Usage.orNull(usage.cacheRead()));
    columns.put("cache_write_tokens", Usage.orNull(usage.cacheWrite()));
    columns.put("reasoning_tokens", Usage.orNull(usage.reasoning()));
    columns.put("cost", Usage.orNull(turn.cost().nanos()));
    columns.put("cost_partial", turn.cost().partial() ? 1L : 0);
    return columns;
  }

  static Usage usage(ResultSet row) throws SQLException {
    return new Usage(
        count(row, "input_tokens"),
        count(row, "output_tokens"),
        count(row, "cache_read_tokens"),
        count(row, "cache_write_tokens"),
        count(row, "reasoning_tokens"));
  }

  static Cost cost(ResultSet row) throws SQLException {
    return new Cost(count(row, "cost"), row.getLong("cost_partial") > 0);
  }

  private static long count(ResultSet row, String column) throws SQLException {
    long count = row.getLong(column);
    return row.wasNull() ? Usage.UNKNOWN : count;
  }

  static Map<String, String> metadata(@Nullable String json) {
    Map<String, String> metadata = new TreeMap<>();
    Trees.parsed(TextNode.valueOf(json == null ? "{}" : json))
        .properties()
        .forEach(pair -> metadata.put(pair.getKey(), pair.getValue().asText()));
    return metadata;
  }

  static @Nullable String json(Map<String, String> metadata) {
    return metadata.isEmpty() ? null : Trees.JSON.valueToTree(metadata).toString();
  }

  static Compressed compressed(byte[] frame) {
    return new Compressed(Slice.of(frame));
  }
}
