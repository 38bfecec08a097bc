package dev.turngate.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The API's objects in a compact form, without what is unknown or zero. */
final class Rows {
  private static final int MAX_SCORES = 10;

  private Rows() {}

  static ObjectNode match(JsonNode match) {
    ObjectNode row = Trees.JSON.createObjectNode();
    copy(row, "session_id", match.at("/session/id"));
    copy(row, "turns", match.at("/session/turngate/turns"));
    copy(row, "matching_turns", match.path("matching_turns"));
    row.setAll(turn(match.path("turn")));
    return copy(row, "span_id", match.path("span_id"));
  }

  static ObjectNode turn(JsonNode turn) {
    JsonNode figures = turn.path("turngate");
    ObjectNode row = Trees.JSON.createObjectNode();
    copy(row, "turn_id", turn.path("id"));
    copy(row, "agent", turn.path("agent_id"));
    row.put("started", Instant.ofEpochMilli(figures.path("start_ms").asLong()).toString());
    copy(row, "tokens", figures.at("/usage/total_tokens"));
    copy(row, "error", turn.at("/error/message"));
    return copy(
        row,
        figures,
        "outcome",
        "duration_ms",
        "cost",
        "generations",
        "tools",
        "errors",
        "loops",
        "question",
        "answer");
  }

  /**
   * Returns the steps of an outline in the order of its tree. Spans without a type are left out
   * unless they failed.
   */
  static List<ObjectNode> tree(JsonNode outline) {
    Map<String, List<JsonNode>> byAgent =
        outline
            .path("data")
            .valueStream()
            .filter(
                step ->
                    !step.path("type").asText().equals("other")
                        || step.has("activity")
                        || step.has("error"))
            .sorted(Comparator.<JsonNode>comparingDouble(step -> step.path("offset_ms").asDouble()))
            .collect(Collectors.groupingBy(step -> step.path("agent_span_id").asText()));
    var rows = new ArrayList<ObjectNode>();
    var pending = new ArrayDeque<>(List.of(byAgent.getOrDefault("", List.of()).iterator()));
    while (!pending.isEmpty()) {
      if (pending.element().hasNext()) {
        JsonNode step = pending.element().next();
        rows.add(step(step).put("depth", pending.size() - 1));
        pending.push(byAgent.getOrDefault(step.path("span_id").asText(), List.of()).iterator());
      } else {
        pending.pop();
      }
    }
    return rows;
  }

  static ObjectNode step(JsonNode step) {
    ObjectNode row = copy(Trees.JSON.createObjectNode(), step, "span_id", "type");
    copy(
        row,
        "name",
        step.path("type").asText().equals("generation")
            ? Trees.first(step, "model", "name")
            : Trees.first(step, "agent_name", "agent_id", "tool_name", "name"));
    row.put("duration_ms", Math.round(step.path("duration_ms").asDouble()));
    copy(row, "tokens", step.at("/usage/total_tokens"));
    if (!step.path("outcome").asText().equals("completed")) {
      copy(row, step, "outcome");
    }
    return copy(row, step, "server_label", "repeats", "error", "preview");
  }

  static ObjectNode usage(JsonNode sums) {
    return copy(
            Trees.JSON.createObjectNode(),
            sums,
            "name",
            "turns",
            "failed",
            "calls",
            "failed_calls",
            "p50_ms",
            "p95_ms",
            "input_tokens",
            "cached_tokens",
            "output_tokens",
            "cost",
            "cost_partial")
        .setAll(scores(sums.path("scores")));
  }

  private static ObjectNode scores(JsonNode means) {
    ObjectNode row = Trees.JSON.createObjectNode();
    means
        .propertyStream()
        .limit(MAX_SCORES)
        .forEach(mean -> row.withObjectProperty("mean_scores").set(mean.getKey(), mean.getValue()));
    return row;
  }

  private static ObjectNode copy(ObjectNode row, JsonNode from, String... names) {
    Stream.of(names).forEach(name -> copy(row, name, from.path(name)));
    return row;
  }

  private static ObjectNode copy(ObjectNode row, String name, JsonNode value) {
    return value.isTextual() || value.asDouble() != 0 ? row.set(name, value) : row;
  }
}
