package dev.turngate.store;

import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Cost;
import dev.turngate.turn.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * The runs, in one session, of the subagents that have one id. Name and parent are the first's, and
 * the outcome is the last's.
 */
public record StoredSubagent(
    String id,
    @Nullable String name,
    String parentAgentId,
    Outcome outcome,
    long startNanos,
    long endNanos,
    long turns,
    Usage usage,
    Cost cost) {
  /** One run. Its usage is its own. */
  public record Run(
      StoredTurn within,
      String subagentId,
      long spanId,
      Outcome outcome,
      @Nullable String error,
      long startNanos,
      long endNanos,
      Usage usage,
      Cost cost) {
    public static String id(TraceId traceId, long spanId) {
      return Enriched.TURN_PREFIX + traceId.hex() + "_" + SpanId.hex(spanId);
    }

    public String id() {
      return id(within.traceId(), spanId);
    }
  }
}
