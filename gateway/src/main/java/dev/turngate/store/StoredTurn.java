package dev.turngate.store;

import dev.turngate.otlp.TraceId;
import dev.turngate.score.Score;
import dev.turngate.turn.Summary;
import java.util.List;

/**
 * A turn's summary row. {@code ref} finds its spans.
 *
 * @param part tells apart the turns of a trace that has several sessions, or too many spans for one
 *     turn
 * @param text its first words
 * @param alerts the names of those that have fired for it
 * @param scores empty until {@link ScoreRows#with} has read them
 */
public record StoredTurn(
    long ref,
    TraceId traceId,
    int part,
    boolean open,
    Summary summary,
    QuestionAndAnswer text,
    List<String> alerts,
    List<Score> scores) {
  public static final String IN_PROGRESS = "in_progress";

  public String outcome() {
    return outcome(open, summary);
  }

  static String outcome(boolean open, Summary summary) {
    return open ? IN_PROGRESS : summary.outcome().label();
  }
}
