package dev.turngate.archive;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Content;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Metadata;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.SpanId;
import dev.turngate.score.Score;
import dev.turngate.turn.Cost;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TurnKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Makes the rows of one turn, wherever it was read.
 *
 * @param hasTop whether its top span had come, without which its agent is unknown
 * @param sign 1, or -1 for rows that take back earlier ones
 */
public record Rows(TurnKey key, Summary turn, boolean hasTop, int sign, long writtenMillis) {
  public ObjectNode ofTurn() {
    ObjectNode row =
        common(turn.startNanos(), turn.endNanos(), turn.usage(), turn.cost())
            .put("agent", hasTop ? turn.agentId() : null)
            .put("model", turn.model())
            .put("outcome", turn.outcome().label())
            .put("error", turn.error())
            .put("cost_partial", turn.cost().partial());
    Figure.ALL.forEach(figure -> row.put(figure.label(), sign * turn.figures().get(figure)));
    return row;
  }

  /** Returns what further steps add to a turn that has been counted already. */
  public ObjectNode ofAddition(List<Facts> steps) {
    ObjectNode row =
        common(
                turn.startNanos(),
                turn.endNanos(),
                steps.stream().map(Facts::usage).reduce(Usage.NONE, Usage::plus),
                steps.stream()
                    .map(step -> new Cost(step.reportedCost(), false))
                    .reduce(Cost.NONE, Cost::plus))
            .put("agent", hasTop ? turn.agentId() : null)
            .put("spans", steps.size())
            .put("sign", 0);
    return row.putNull("duration_ms");
  }

  /** {@code step} is from {@link Tally#rowOf}. */
  public ObjectNode ofStep(Facts step, String name, @Nullable Content content) {
    Outcome outcome =
        step.failed()
            ? Outcome.FAILED
            : step.get(Fact.CANCELLED_BY) == null ? Outcome.COMPLETED : Outcome.CANCELLED;
    ObjectNode row =
        common(
                step.startNanos(),
                step.endNanos(),
                step.usage(),
                new Cost(step.reportedCost(), false))
            .put("span_id", SpanId.hex(step.spanId()))
            .put("parent_span_id", step.parentId() == 0 ? null : SpanId.hex(step.parentId()))
            .put("type", step.type().label())
            .put("name", name)
            .put("service", step.get(Fact.SERVICE))
            .put("root_agent", hasTop ? turn.agentId() : null)
            .put("agent", step.get(Fact.AGENT_ID))
            .put("model", step.get(Fact.MODEL))
            .put("provider", step.get(Fact.PROVIDER))
            .put("tool", step.get(Fact.TOOL_NAME))
            .put("mcp_server", step.get(Fact.MCP_SERVER))
            .put("outcome", outcome.label())
            .put("error", step.failed() ? step.get(Fact.ERROR) : null);
    if (content != null && step.type() != SpanType.OTHER) {
      boolean isTool = step.type() == SpanType.TOOL;
      ObjectNode json = content.toJson(isTool);
      row.put("instructions", text(json.path("instructions")))
          .put("input", text(json.path(isTool ? "arguments" : "input")))
          .put("output", text(json.path(isTool ? "result" : "output")));
    }
    return row;
  }

  public static ObjectNode ofScore(String project, Score score, long writtenMillis) {
    Score.Subject subject = score.subject();
    return Trees.JSON
        .createObjectNode()
        .put("project", project)
        .put("id", score.id())
        .put("name", score.name())
        .put("value", score.value())
        .put("label", score.label())
        .put("comment", score.comment())
        .put("annotator", score.annotator())
        .put("session_id", subject.sessionId())
        .put("trace_id", subject.hasTrace() ? subject.traceId().hex() : null)
        .put("span_id", subject.spanId() == 0 ? null : SpanId.hex(subject.spanId()))
        .put(
            "time",
            time(
                score.timeNanos() > 0
                    ? score.timeNanos()
                    : TimeUnit.MILLISECONDS.toNanos(writtenMillis)))
        .put("written_time", Instant.ofEpochMilli(writtenMillis).toString());
  }

  private ObjectNode common(long startNanos, long endNanos, Usage usage, Cost cost) {
    Double amount = cost.amount();
    ObjectNode row =
        Trees.JSON
            .createObjectNode()
            .put("project", key.project())
            .put("session_id", hasTop || turn.namesSession(key.traceId()) ? turn.sessionId() : null)
            .put("turn_id", turn.turnId())
            .put("trace_id", key.traceId().hex())
            .put("start_time", time(startNanos))
            .put("end_time", time(endNanos))
            .put("duration_ms", sign * (endNanos - startNanos) / 1e6)
            .put("input_tokens", signed(usage.input()))
            .put("output_tokens", signed(usage.output()))
            .put("total_tokens", signed(usage.total()))
            .put("cached_tokens", signed(usage.cacheRead()))
            .put("cache_write_tokens", signed(usage.cacheWrite()))
            .put("reasoning_tokens", signed(usage.reasoning()))
            .put("cost", amount == null ? null : Double.valueOf(sign * amount))
            .put("user_id", turn.metadata().get(Metadata.USER))
            .put("sign", sign)
            .put("written_time", Instant.ofEpochMilli(writtenMillis).toString());
    turn.metadata().forEach(row.putObject("metadata")::put);
    return row;
  }

  private @Nullable Long signed(long count) {
    return count < 0 ? null : Long.valueOf(sign * count);
  }

  private static String time(long nanos) {
    return Instant.EPOCH.plus(nanos / 1000, ChronoUnit.MICROS).toString();
  }

  private static @Nullable String text(JsonNode value) {
    return value.isArray() && !value.isEmpty() ? value.toString() : value.textValue();
  }
}
