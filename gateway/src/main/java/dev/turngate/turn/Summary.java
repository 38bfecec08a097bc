package dev.turngate.turn;

import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.TraceId;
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
    Figures figures,
    Map<String, String> metadata) {

  /** Whether a span names the session. Otherwise its id is made from the trace's. */
  public boolean namesSession(TraceId traceId) {
    return !sessionId.equals(Enriched.SESSION_PREFIX + traceId.hex());
  }

  public Summary withMetadata(Map<String, String> pairs) {
    return new Summary(
        sessionId,
        turnId,
        outcome,
        startNanos,
        endNanos,
        usage,
        cost,
        agentId,
        agentName,
        model,
        error,
        figures,
        pairs);
  }

  /** A trace without any makes no session. */
  public boolean isAgentWork() {
    return figures.get(Figure.AGENTS) + figures.get(Figure.GENERATIONS) + figures.get(Figure.TOOLS)
        > 0;
  }
}
