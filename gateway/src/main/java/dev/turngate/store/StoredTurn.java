package dev.turngate.store;

import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Summary;

/**
 * A turn's summary row. {@code ref} finds its spans.
 *
 * @param part above 0 for the continuations of a trace that has too many spans for one turn
 * @param text its first words
 */
public record StoredTurn(
    long ref, TraceId traceId, int part, boolean open, Summary summary, QuestionAndAnswer text) {
  public static final String IN_PROGRESS = "in_progress";

  public String outcome() {
    return outcome(open, summary);
  }

  static String outcome(boolean open, Summary summary) {
    return open ? IN_PROGRESS : summary.outcome().label();
  }
}
