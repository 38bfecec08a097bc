package dev.turngate.turn;

import dev.turngate.dialect.Usage;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A whole turn in a few figures.
 *
 * @param agentId of the earliest root agent; without one, the service's name
 * @param model that agent's latest; without one, the turn's latest
 * @param error why the turn failed, if a span says
 */
public record Summary(
    String sessionId,
    String turnId,
    Outcome outcome,
    long startNanos,
    long endNanos,
    Usage usage,
    Cost cost,
    String agentId,
    @Nullable String agentName,
    @Nullable String model,
    @Nullable String error,
    Counts counts,
    Map<String, String> metadata) {

  /**
   * How many spans there are, in all and of each type, how many of those with a type failed, and
   * how many loops they make.
   */
  public record Counts(
      long spans, long agents, long generations, long tools, long errors, long loops) {}

  /** A trace without any makes no session. */
  public boolean isAgentWork() {
    return counts.agents() + counts.generations() + counts.tools() > 0;
  }
}
