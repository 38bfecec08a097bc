package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.turngate.access.Scope;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Usage;
import dev.turngate.http.Refusal;
import dev.turngate.http.Response;
import dev.turngate.store.Dimension;
import dev.turngate.store.Grouping;
import dev.turngate.store.Sums;
import dev.turngate.store.TurnFilter;
import dev.turngate.store.UsageReport;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What turns used, in rows for agents, models, tools, days or the values of a key of metadata. */
final class UsageApi {
  static final String PATH = "/v1/usage";

  private static final int DEFAULT_LIMIT = 1000;
  private static final long BYTES_PER_ROW = 2000;
  private static final long MAX_CELLS = Runtime.getRuntime().maxMemory() / 200;
  private static final String SCORES = "scores.";
  private static final List<String> COLUMNS =
      List.of(
          "name",
          "turns",
          "failed",
          "calls",
          "failed_calls",
          "failure_rate",
          "p50_ms",
          "p95_ms",
          "p99_ms",
          "input_tokens",
          "cached_tokens",
          "output_tokens",
          "total_tokens",
          "cost",
          "cost_partial");

  private UsageApi() {}

  static Operation operation() {
    return new Operation("GET", PATH, Scope.AGENTS_READ, UsageApi::report)
        .taking("by")
        .taking(Filters.PARAMETERS)
        .taking("sort", "format")
        .paged();
  }

  static Grouping grouping(Call call) {
    Grouping by =
        Grouping.parse(
            Objects.requireNonNullElse(call.request().parameter("by"), Dimension.AGENT.label()),
            Filters.zone(call));
    if (by == null) {
      throw Refusal.ofParameter(
          "by", "by must be one of agent, model, tool, mcp_server, day, metadata.KEY.");
    }
    return by;
  }

  private static Response report(Call call) throws SQLException {
    Grouping by = grouping(call);
    TurnFilter filter = Filters.read(call);
    Comparator<JsonNode> order = order(call, by);
    boolean isCsv = "csv".equals(call.choice("format", List.of("json", "csv")));
    long skipped = call.number("after", 0, 0, Integer.MAX_VALUE);
    long limit =
        call.number("limit", isCsv ? Integer.MAX_VALUE : DEFAULT_LIMIT, 1, Integer.MAX_VALUE);
    UsageReport.Result result = call.read(store -> store.usage().read(by, filter));
    int count = result.rows().size();
    call.charge(BYTES_PER_ROW * count);
    List<ObjectNode> page =
        result.rows().entrySet().stream()
            .map(row -> row(row.getKey(), row.getValue()))
            .sorted(order)
            .skip(skipped)
            .limit(limit)
            .toList();
    if (isCsv) {
      List<String> columns =
          Stream.concat(
                  COLUMNS.stream(),
                  result.total().scores().keySet().stream().map(name -> SCORES + name))
              .toList();
      if ((long) columns.size() * page.size() > MAX_CELLS) {
        throw Refusal.ofParameter(
            "limit",
            "With a column for each name of a score, this table is too large for the gateway's heap. Give a limit, or take it as JSON.");
      }
      return Response.of(
          200,
          Csv.TYPE,
          Csv.write(
              columns,
              Lists.transform(page, row -> Lists.transform(columns, column -> cell(row, column)))));
    }
    boolean hasMore = skipped + page.size() < count;
    ObjectNode body = Trees.JSON.createObjectNode();
    body.putArray("data").addAll(page);
    body.put("rows", count)
        .put("has_more", hasMore)
        .put("next", hasMore ? Long.toString(skipped + page.size()) : null);
    return call.json(body.set("total", row(null, result.total()).without("name")));
  }

  /**
   * Days are in their order by default, and other rows have the dearest first. What is unknown
   * comes last.
   */
  private static Comparator<JsonNode> order(Call call, Grouping by) {
    String column =
        Objects.requireNonNullElse(
            call.request().parameter("sort"), by instanceof Grouping.ByDay ? "name" : "cost");
    if (!COLUMNS.contains(column) && !column.startsWith(SCORES)) {
      throw Refusal.ofParameter(
          "sort", "sort must be one of " + String.join(", ", COLUMNS) + ", " + SCORES + "NAME.");
    }
    String order = call.choice("order", List.of("asc", "desc"));
    Comparator<JsonNode> ascending =
        column.equals("name")
            ? Comparator.comparing(JsonNode::asText)
            : Comparator.comparingDouble(JsonNode::asDouble);
    boolean ascends = order == null ? column.equals("name") : order.equals("asc");
    return Comparator.<JsonNode, JsonNode>comparing(
            row -> cell(row, column),
            Comparator.comparing(JsonNode::isNull)
                .thenComparing(ascends ? ascending : ascending.reversed()))
        .thenComparingLong(row -> -row.get("calls").asLong())
        .thenComparing(row -> row.get("name").toString());
  }

  private static JsonNode cell(JsonNode row, String column) {
    return Objects.requireNonNullElse(
        column.startsWith(SCORES)
            ? row.get("scores").get(column.substring(SCORES.length()))
            : row.get(column),
        NullNode.getInstance());
  }

  private static ObjectNode row(@Nullable String name, Sums sums) {
    Usage usage = sums.usage();
    ObjectNode row =
        Trees.JSON
            .createObjectNode()
            .put("name", name)
            .put("turns", sums.turns())
            .put("failed", sums.failedTurns())
            .put("calls", sums.calls())
            .put("failed_calls", sums.failedCalls())
            .put(
                "failure_rate",
                sums.calls() == 0
                    ? null
                    : Double.valueOf((double) sums.failedCalls() / sums.calls()));
    percentiles(row, sums)
        .put("input_tokens", Usage.orNull(usage.input()))
        .put("cached_tokens", Usage.orNull(usage.cacheRead()))
        .put("output_tokens", Usage.orNull(usage.output()))
        .put("total_tokens", Usage.orNull(usage.total()));
    ArrayNode sources = Shapes.cost(row, sums.cost()).putArray("cost_sources");
    sums.costSources().forEach(source -> sources.add(source.label()));
    ObjectNode means = row.putObject("scores");
    ObjectNode counts = row.putObject("score_counts");
    sums.scores()
        .forEach(
            (score, values) -> {
              means.put(score, values.getAverage());
              counts.put(score, values.getCount());
            });
    return row;
  }

  static ObjectNode percentiles(ObjectNode row, Sums sums) {
    return row.put("p50_ms", sums.percentileMillis(50))
        .put("p95_ms", sums.percentileMillis(95))
        .put("p99_ms", sums.percentileMillis(99));
  }
}
