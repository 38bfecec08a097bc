package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.turngate.content.Content;
import dev.turngate.content.NewInput;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.score.OwnScores;
import dev.turngate.score.Score;
import dev.turngate.store.QuestionAndAnswer;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredTurn;
import dev.turngate.turn.Step;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turngate's own view of a turn's spans. */
final class StepShapes {
  /** An outline reads the content of steps up to this size, and of this many bytes in all. */
  private static final long MAX_PREVIEWED_BYTES = 256 << 10;

  private static final long PREVIEW_ALLOWANCE_BYTES = 8 << 20;
  private static final long LEAST_PREVIEW_COST_BYTES = 1 << 10;

  private static final int MAX_NAME_CHARS = 200;

  private StepShapes() {}

  /** Every span of a turn, parents first, without its content. */
  static ObjectNode outline(StoredTurn turn, StoredSpans spans) throws SQLException {
    Map<Step, ObjectNode> shapes = new HashMap<>();
    var scores = Multimaps.index(turn.scores(), score -> score.subject().spanId());
    long allowance = PREVIEW_ALLOWANCE_BYTES;
    for (Step step : spans.inStoredOrder()) {
      ObjectNode shape = step(step, turn.summary().startNanos());
      shape.put("name", Text.head(new SpanView(spans.span(step)).name(), MAX_NAME_CHARS));
      long bytes = StoredSpans.contentBytes(step);
      if ((step.type() != SpanType.OTHER || step.isLookup())
          && bytes <= MAX_PREVIEWED_BYTES
          && allowance > 0) {
        allowance -= Math.max(bytes, LEAST_PREVIEW_COST_BYTES);
        shape.put("preview", preview(spans, step));
      }
      for (Score score : scores.get(step.id())) {
        shape.withArrayProperty("scores").add(OwnScores.write(score));
      }
      for (var stretch : Lists.reverse(spans.turn().criticalPath().of(step))) {
        shape
            .withArrayProperty("critical")
            .addObject()
            .put("offset_ms", (stretch.fromNanos() - turn.summary().startNanos()) / 1e6)
            .put("duration_ms", (stretch.toNanos() - stretch.fromNanos()) / 1e6);
      }
      shapes.put(step, shape);
    }
    ObjectNode outline = Trees.JSON.createObjectNode().set("turn", Shapes.turn(turn));
    outline.put("start_time_unix_nano", Long.toString(turn.summary().startNanos()));
    outline.putArray("data").addAll(spans.turn().steps().stream().map(shapes::get).toList());
    return outline;
  }

  static @Nullable String preview(StoredSpans spans, Step step) throws SQLException {
    return Shapes.orNull(QuestionAndAnswer.preview(gist(step, spans.content(step))));
  }

  private static String gist(Step step, Content content) {
    if (step.type() == SpanType.AGENT || step.isLookup()) {
      return content.question();
    } else if (step.type() == SpanType.TOOL) {
      return step.toolType().equals(Fact.MCP_CALL) && content.arguments() != null
          ? Trees.text(ItemShapes.mcpCall(step, content).path("arguments"))
          : Objects.requireNonNullElse(content.arguments(), "");
    }
    String answer = content.answer();
    List<String> called =
        content.output().findValues("name").stream()
            .filter(JsonNode::isTextual)
            .map(JsonNode::asText)
            .toList();
    return answer.isEmpty() && !called.isEmpty() ? "→ " + String.join(", ", called) : answer;
  }

  /** What is unknown, or means nothing for its type, is left out. */
  static ObjectNode step(Step step, long turnStartNanos) {
    long startNanos =
        step.facts.startNanos() > 0
            ? step.facts.startNanos()
            : Math.max(turnStartNanos, step.facts.endNanos());
    ObjectNode node =
        Trees.JSON
            .createObjectNode()
            .put("span_id", SpanId.hex(step.id()))
            .put("type", step.type().label())
            .put("outcome", step.outcome().label())
            .put("offset_ms", (startNanos - turnStartNanos) / 1e6)
            .put("duration_ms", Math.max(0, step.facts.endNanos() - startNanos) / 1e6)
            .put(
                "parent_span_id",
                step.facts.parentId() == 0 ? null : SpanId.hex(step.facts.parentId()))
            .put("below", id(step.parent()))
            .put("cost_source", step.costSource() == null ? null : step.costSource().label())
            .put("error", step.get(Fact.ERROR));
    if (step.type() == SpanType.AGENT) {
      node.put("agent_id", step.agentId()).put("agent_name", step.get(Fact.AGENT_NAME));
      node.put("agent_type", step.isSubagent() ? "subagent" : "root")
          .put("agent_span_id", id(step.parentAgent()));
    } else {
      node.put("agent_span_id", id(step.agent()));
    }
    if (step.type() == SpanType.TOOL) {
      node.put("tool_name", step.get(Fact.TOOL_NAME))
          .put("tool_type", step.toolType())
          .put("server_label", step.get(Fact.MCP_SERVER))
          .put("repeats", step.repeats() == 0 ? null : Integer.valueOf(step.repeats()));
    } else if (step.type() != SpanType.OTHER) {
      node.put("model", step.get(Fact.MODEL)).put("provider", step.get(Fact.PROVIDER));
      node.set("usage", step.usage().isKnown() ? Shapes.exact(step.usage()) : null);
      if (step.cost().amount() != null) {
        Shapes.cost(node, step.cost());
      }
    } else if (step.isLookup()) {
      node.put("activity", step.get(Fact.ACTIVITY)).put("model", step.get(Fact.MODEL));
    }
    return node.removeNulls();
  }

  private static @Nullable String id(@Nullable Step step) {
    return step == null ? null : SpanId.hex(step.id());
  }

  /** The span with its resource and scope, as an OTLP JSON request. */
  static ObjectNode raw(StoredSpans spans, Step step) throws SQLException {
    Slice json =
        ProtoToJson.convert(
            Requests.encode(List.of(spans.enriched(step))), Signal.TRACES.request());
    return (ObjectNode) Trees.parsed(TextNode.valueOf(json.text()));
  }

  static ObjectNode content(StoredSpans spans, Step step) throws SQLException {
    Content content = spans.content(step);
    boolean mcp = step.type() == SpanType.TOOL && step.toolType().equals(Fact.MCP_CALL);
    ObjectNode body = content.toJson(step.describesTool()).putNull("mcp_call");
    if (mcp) {
      ObjectNode call = body.putObject("mcp_call");
      ItemShapes.mcpCall(step, content)
          .forEachEntry((name, value) -> call.put(name, value.isNull() ? null : Trees.text(value)));
    }
    return body;
  }

  /** Says what a generation's content adds to that of its agent's previous one. */
  static ObjectNode changes(StoredSpans spans, Step call, JsonNode content) throws SQLException {
    Step previous =
        spans.turn().steps().stream()
            .filter(
                step ->
                    step.type() == SpanType.GENERATION
                        && Objects.equals(step.agent(), call.agent())
                        && Step.BY_START.compare(step, call) < 0)
            .max(Step.BY_START)
            .orElse(null);
    JsonNode before = previous == null ? Trees.JSON.missingNode() : content(spans, previous);
    ObjectNode changes =
        Trees.JSON
            .createObjectNode()
            .put("previous_span_id", id(previous))
            .put(
                "new_instructions",
                !content.path("instructions").equals(before.path("instructions")));
    JsonNode input = content.path("input");
    (before.path("input").isEmpty()
            ? NewInput.afterLastReply(input)
            : NewInput.since(before, input))
        .forEach(changes.putArray("new_input")::add);
    return changes;
  }
}
