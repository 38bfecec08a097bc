package dev.turngate.route;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A turn as routes see it.
 *
 * @param resource finds a span's resource attributes, which few conditions ask for
 */
public record Subject(
    TurnKey key, Turn turn, boolean open, Function<Step, Map<String, String>> resource) {
  Summary summary() {
    return turn.summary();
  }

  /** Returns null if the value is unknown. */
  @Nullable Object get(Variable variable) {
    return summary().isAgentWork() ? ofTurn(variable) : ofPlainTrace(variable);
  }

  /**
   * A trace without agent work has no agent, session, tokens or tools. Any of its spans may have
   * failed.
   */
  private @Nullable Object ofPlainTrace(Variable variable) {
    Supplier<Stream<Step>> failed =
        () -> turn.steps().stream().filter(step -> step.outcome() == Outcome.FAILED);
    return switch (variable) {
      case PROJECT, SERVICE, RESOURCE, DURATION, DURATION_MS -> ofTurn(variable);
      case ERROR_COUNT -> failed.get().count();
      case OUTCOME ->
          failed.get().anyMatch(Step::isEntry) ? Outcome.FAILED.label() : ofTurn(variable);
      default -> null;
    };
  }

  private @Nullable Object ofTurn(Variable variable) {
    Summary summary = summary();
    return switch (variable) {
      case PROJECT -> key.project();
      case SERVICE -> top().map(step -> step.get(Fact.SERVICE)).orElse(null);
      case RESOURCE -> top().map(resource).orElse(null);
      case SESSION -> summary.sessionId();
      case METADATA -> summary.metadata();
      case AGENT -> summary.agentId();
      case OUTCOME -> open ? "in_progress" : summary.outcome().label();
      case DURATION -> Duration.ofNanos(summary.endNanos() - summary.startNanos());
      case DURATION_MS -> TimeUnit.NANOSECONDS.toMillis(summary.endNanos() - summary.startNanos());
      case HAS_USAGE -> summary.usage().total() >= 0;
      case INPUT_TOKENS -> Usage.orNull(summary.usage().input());
      case OUTPUT_TOKENS -> Usage.orNull(summary.usage().output());
      case TOTAL_TOKENS -> Usage.orNull(summary.usage().total());
      case MODELS ->
          all(
              Fact.MODEL,
              step -> step.type() == SpanType.GENERATION || step.type() == SpanType.AGENT);
      case TOOLS -> all(Fact.TOOL_NAME, step -> step.type() == SpanType.TOOL);
      case MCP_SERVERS -> all(Fact.MCP_SERVER, step -> step.type() == SpanType.TOOL);
      case ERROR_COUNT -> summary.counts().errors();
      case COST -> summary.cost().amount();
      case COST_PARTIAL -> summary.cost().partial();
      case LOOPS -> summary.counts().loops();
      case MODEL_TIME -> Duration.ofNanos(turn.criticalPath().nanos(SpanType.GENERATION));
      case TOOL_TIME -> Duration.ofNanos(turn.criticalPath().nanos(SpanType.TOOL));
    };
  }

  /** The earliest root agent, or without one the first span. */
  private Optional<Step> top() {
    return turn.steps().stream()
        .filter(step -> step.type() == SpanType.AGENT && !step.isSubagent())
        .min(Step.BY_START)
        .or(() -> turn.steps().stream().findFirst());
  }

  private List<String> all(Fact fact, Predicate<Step> where) {
    return turn.steps().stream()
        .filter(where)
        .map(step -> step.get(fact))
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }
}
