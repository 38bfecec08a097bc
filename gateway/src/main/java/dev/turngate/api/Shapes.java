package dev.turngate.api;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.dialect.Usage;
import dev.turngate.store.Page;
import dev.turngate.store.StoredSession;
import dev.turngate.store.StoredTurn;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Summary;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The objects of OpenAI's Agents API. Fields that it requires and spans cannot know have neutral
 * values; what it cannot say goes under {@code turngate}.
 */
final class Shapes {
  private static final String NO_CAUSE = "The turn failed; its spans give no cause.";

  private Shapes() {}

  static ObjectNode session(StoredSession session) {
    Summary latest = session.latest();
    boolean failed = latest.outcome() == Outcome.FAILED;
    ObjectNode node = object(session.id(), "agent.session");
    node.put("status", failed ? "failed" : "idle")
        .put("error", failed ? cause(latest) : null)
        .put("created_at", seconds(session.startNanos()))
        .put("last_active_at", seconds(session.endNanos()));
    node.set("usage", usage(session.usage()));
    node.set("agent", agent(session));
    session.metadata().forEach(node.putObject("metadata")::put);
    node.putArray("required_actions");
    node.putArray("vault_ids");
    node.putObject("environment").put("type", "none");
    node.putObject("spend_control").putNull("limit").putNull("consumed");
    long nanos = session.endNanos() - session.startNanos();
    exact(node, latest.outcome(), session.usage(), session.counts(), nanos)
        .put("turns", session.turns());
    return node;
  }

  private static ObjectNode agent(StoredSession session) {
    ObjectNode agent = JsonNodeFactory.instance.objectNode();
    agent
        .put("id", session.first().agentId())
        .put("name", session.first().agentName())
        .put("model", Objects.requireNonNullElse(session.model(), "unknown"))
        .putNull("instructions")
        .put("service_tier", "auto")
        .putArray("tools");
    agent.putObject("multi_agent").put("enabled", false).putNull("max_concurrent_subagents");
    agent.putObject("reasoning").putNull("effort").putNull("summary");
    agent.putObject("text").put("verbosity", "medium").putObject("format").put("type", "text");
    return agent;
  }

  static ObjectNode turn(StoredTurn stored) {
    Summary turn = stored.summary();
    Outcome outcome = turn.outcome();
    ObjectNode node = object(turn.turnId(), "agent.session.turn");
    node.put("session_id", turn.sessionId())
        .put("agent_id", turn.agentId())
        .putNull("subagent_id")
        .put("status", outcome == Outcome.INCOMPLETE ? "cancelled" : outcome.label())
        .put("created_at", seconds(turn.startNanos()))
        .put("started_at", seconds(turn.startNanos()))
        .put("completed_at", seconds(turn.endNanos()))
        .putNull("error")
        .set("usage", usage(turn.usage()));
    if (outcome == Outcome.FAILED) {
      node.putObject("error").put("code", "internal_error").put("message", cause(turn));
    }
    exact(node, outcome, turn.usage(), turn.counts(), turn.endNanos() - turn.startNanos())
        .put("trace_id", stored.traceId().hex())
        .put("model", turn.model());
    return node;
  }

  /** A trace without its {@code otlp}, which is streamed. */
  static ObjectNode trace(Summary turn) {
    return object(turn.turnId(), "agent.session.trace")
        .put("session_id", turn.sessionId())
        .put("created_at", seconds(turn.startNanos()));
  }

  static <T> ObjectNode list(Page<T> page, Function<T, ObjectNode> shape) {
    List<ObjectNode> data = page.rows().stream().map(shape).toList();
    ObjectNode list = JsonNodeFactory.instance.objectNode().put("object", "list");
    list.putArray("data").addAll(data);
    list.set("first_id", data.isEmpty() ? null : data.get(0).get("id"));
    list.set("last_id", data.isEmpty() ? null : data.get(data.size() - 1).get("id"));
    return list.put("has_more", page.hasMore());
  }

  static ObjectNode error(String type, String message) {
    ObjectNode envelope = JsonNodeFactory.instance.objectNode();
    envelope
        .putObject("error")
        .put("message", message)
        .put("type", type)
        .put("code", type)
        .putNull("param");
    return envelope;
  }

  /** That API's usage has no unknown parts, so it is null unless input and output are known. */
  private static @Nullable ObjectNode usage(Usage usage) {
    if (usage.total() < 0) {
      return null;
    }
    ObjectNode node = JsonNodeFactory.instance.objectNode();
    node.put("input_tokens", usage.input())
        .put("output_tokens", usage.output())
        .put("total_tokens", usage.total());
    node.putObject("input_tokens_details").put("cached_tokens", Math.max(0, usage.cacheRead()));
    node.putObject("output_tokens_details").put("reasoning_tokens", Math.max(0, usage.reasoning()));
    return node;
  }

  private static ObjectNode exact(
      ObjectNode owner, Outcome outcome, Usage usage, Summary.Counts counts, long nanos) {
    ObjectNode node = owner.putObject("turngate").put("outcome", outcome.label());
    node.putObject("usage")
        .put("input_tokens", known(usage.input()))
        .put("output_tokens", known(usage.output()))
        .put("total_tokens", known(usage.total()))
        .put("cached_tokens", known(usage.cacheRead()))
        .put("cache_write_tokens", known(usage.cacheWrite()))
        .put("reasoning_tokens", known(usage.reasoning()));
    return node.put("spans", counts.spans())
        .put("agents", counts.agents())
        .put("generations", counts.generations())
        .put("tools", counts.tools())
        .put("duration_ms", TimeUnit.NANOSECONDS.toMillis(nanos));
  }

  private static ObjectNode object(String id, String kind) {
    return JsonNodeFactory.instance.objectNode().put("id", id).put("object", kind);
  }

  private static String cause(Summary turn) {
    return Objects.requireNonNullElse(turn.error(), NO_CAUSE);
  }

  private static @Nullable Long known(long count) {
    return count < 0 ? null : count;
  }

  private static long seconds(long nanos) {
    return TimeUnit.NANOSECONDS.toSeconds(nanos);
  }
}
