package dev.turngate.api;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.SpanId;
import dev.turngate.score.OwnScores;
import dev.turngate.score.Score;
import dev.turngate.store.Page;
import dev.turngate.store.StoredSession;
import dev.turngate.store.StoredSubagent;
import dev.turngate.store.StoredTurn;
import dev.turngate.turn.Cost;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Figures;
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
    boolean failed = status(session).equals("failed");
    ObjectNode node = object(session.id(), "agent.session");
    node.put("status", status(session))
        .put("error", failed ? cause(latest.error()) : null)
        .put("created_at", seconds(session.startNanos()))
        .put("last_active_at", seconds(session.endNanos()));
    node.set("usage", usage(session.usage()));
    node.set("agent", agent(session));
    session.metadata().forEach(node.putObject("metadata")::put);
    node.putArray("required_actions");
    node.putArray("vault_ids");
    node.putObject("environment").put("type", "none");
    node.putObject("spend_control").putNull("limit").putNull("consumed");
    ObjectNode exact =
        exact(
            node,
            session.open() ? StoredTurn.IN_PROGRESS : latest.outcome().label(),
            session.usage(),
            session.cost(),
            session.startNanos(),
            session.endNanos());
    scores(figures(exact, session.figures()).put("turns", session.turns()), session.scores());
    return node;
  }

  static String status(StoredSession session) {
    return session.open()
        ? StoredTurn.IN_PROGRESS
        : session.latest().outcome() == Outcome.FAILED ? "failed" : "idle";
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
    ObjectNode node =
        turn(
            turn.turnId(),
            turn,
            stored.outcome(),
            turn.error(),
            turn.usage(),
            turn.cost(),
            turn.startNanos(),
            turn.endNanos());
    figures(node.withObjectProperty("turngate"), turn.figures())
        .put("trace_id", stored.traceId().hex())
        .put("model", turn.model())
        .put("question", orNull(stored.text().question()))
        .put("answer", orNull(stored.text().answer()));
    turn.metadata().forEach(node.withObjectProperty("turngate").putObject("metadata")::put);
    stored.alerts().forEach(node.withObjectProperty("turngate").putArray("alerts")::add);
    scores(node.withObjectProperty("turngate"), stored.scores());
    return node;
  }

  private static void scores(ObjectNode owner, List<Score> scores) {
    owner.putArray("scores").addAll(Lists.transform(scores, OwnScores::write));
  }

  /** A subagent's turn. */
  static ObjectNode run(StoredSubagent.Run run) {
    Summary root = run.within().summary();
    ObjectNode node =
        turn(
            run.id(),
            root,
            run.outcome().label(),
            run.error(),
            run.usage(),
            run.cost(),
            run.startNanos(),
            run.endNanos());
    node.withObjectProperty("turngate")
        .put("root_turn_id", root.turnId())
        .put("span_id", SpanId.hex(run.spanId()));
    return node.put("subagent_id", run.subagentId());
  }

  private static ObjectNode turn(
      String id,
      Summary root,
      String outcome,
      @Nullable String error,
      Usage usage,
      Cost cost,
      long startNanos,
      long endNanos) {
    ObjectNode node = object(id, "agent.session.turn");
    node.put("session_id", root.sessionId())
        .put("agent_id", root.agentId())
        .putNull("subagent_id")
        .put("status", outcome.equals(Outcome.INCOMPLETE.label()) ? "cancelled" : outcome)
        .put("created_at", seconds(startNanos))
        .put("started_at", seconds(startNanos))
        .put(
            "completed_at",
            outcome.equals(StoredTurn.IN_PROGRESS) ? null : Long.valueOf(seconds(endNanos)))
        .putNull("error")
        .set("usage", usage(usage));
    if (outcome.equals(Outcome.FAILED.label())) {
      node.putObject("error").put("code", "internal_error").put("message", cause(error));
    }
    exact(node, outcome, usage, cost, startNanos, endNanos);
    return node;
  }

  /** A span arrives when its work has ended, so a subagent that is known is closed. */
  static ObjectNode subagent(String sessionId, StoredSubagent subagent) {
    ObjectNode node = object(subagent.id(), "agent.session.subagent");
    node.put("session_id", sessionId)
        .put("parent_agent_id", subagent.parentAgentId())
        .put("name", subagent.name())
        .putNull("instructions")
        .put("status", "closed")
        .put("opened_at", seconds(subagent.startNanos()))
        .put("closed_at", seconds(subagent.endNanos()))
        .set("usage", usage(subagent.usage()));
    exact(
            node,
            subagent.outcome().label(),
            subagent.usage(),
            subagent.cost(),
            subagent.startNanos(),
            subagent.endNanos())
        .put("turns", subagent.turns());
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

  static ObjectNode error(String type, @Nullable String code, String message) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("message", message)
        .put("type", type)
        .put("code", code)
        .putNull("param");
  }

  /** That API's usage has no unknown parts, so it is null unless input and output are known. */
  static @Nullable ObjectNode usage(Usage usage) {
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
      ObjectNode owner, String outcome, Usage usage, Cost cost, long startNanos, long endNanos) {
    ObjectNode node =
        owner.putObject("turngate").put("outcome", outcome).set("usage", exact(usage));
    return cost(node, cost)
        .put("start_ms", TimeUnit.NANOSECONDS.toMillis(startNanos))
        .put("duration_ms", TimeUnit.NANOSECONDS.toMillis(endNanos - startNanos));
  }

  static ObjectNode cost(ObjectNode owner, Cost cost) {
    return owner
        .put("cost", cost.amount())
        .put("cost_partial", cost.amount() != null && cost.partial());
  }

  static ObjectNode exact(Usage usage) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("input_tokens", Usage.orNull(usage.input()))
        .put("output_tokens", Usage.orNull(usage.output()))
        .put("total_tokens", Usage.orNull(usage.total()))
        .put("cached_tokens", Usage.orNull(usage.cacheRead()))
        .put("cache_write_tokens", Usage.orNull(usage.cacheWrite()))
        .put("reasoning_tokens", Usage.orNull(usage.reasoning()));
  }

  private static ObjectNode figures(ObjectNode exact, Figures figures) {
    Figure.ALL.forEach(figure -> exact.put(figure.label(), figures.get(figure)));
    return exact;
  }

  static ObjectNode object(String id, String kind) {
    return JsonNodeFactory.instance.objectNode().put("id", id).put("object", kind);
  }

  private static String cause(@Nullable String error) {
    return Objects.requireNonNullElse(error, NO_CAUSE);
  }

  static @Nullable String orNull(String text) {
    return text.isEmpty() ? null : text;
  }

  private static long seconds(long nanos) {
    return TimeUnit.NANOSECONDS.toSeconds(nanos);
  }
}
