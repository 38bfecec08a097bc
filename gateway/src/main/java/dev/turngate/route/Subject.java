package dev.turngate.route;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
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
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A turn as routes see it.
 *
 * @param hasTop whether its top span has come, without which its agent is unknown
 * @param resource finds a span's resource attributes, which few conditions ask for
 */
public record Subject(
    TurnKey key,
    Turn turn,
    boolean open,
    boolean hasTop,
    Function<Step, Map<String, String>> resource) {
  Summary summary() {
    return turn.summary();
  }

  @Nullable String agent() {
    return hasTop ? summary().agentId() : null;
  }

  /** Only the top can show that no span names a session. */
  @Nullable String session() {
    return hasTop || summary().namesSession(key.traceId()) ? summary().sessionId() : null;
  }

  String outcome() {
    return open ? "in_progress" : summary().outcome().label();
  }

  Duration duration() {
    return Duration.ofNanos(summary().endNanos() - summary().startNanos());
  }

  /** Returns what steps of this type take of the critical path. */
  Duration criticalTime(SpanType type) {
    return Duration.ofNanos(turn.criticalPath().nanos(type));
  }

  Stream<Step> failedSteps() {
    return turn.steps().stream().filter(step -> step.outcome() == Outcome.FAILED);
  }

  /** Returns the earliest root agent, or without one the first span. */
  Optional<Step> top() {
    return turn.steps().stream()
        .filter(step -> step.type() == SpanType.AGENT && !step.isSubagent())
        .min(Step.BY_START)
        .or(() -> turn.steps().stream().findFirst());
  }

  /** Returns the different values that steps of these types have for the fact. */
  List<String> distinct(Fact fact, Set<SpanType> types) {
    return turn.steps().stream()
        .filter(step -> types.contains(step.type()))
        .map(step -> step.get(fact))
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }
}
