package dev.turngate.score;

import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A judgement of a turn, a step or a session.
 *
 * @param id a later score with the same id replaces it
 * @param annotator who judged, in Phoenix's words: HUMAN, LLM or CODE
 */
public record Score(
    String id,
    String name,
    @Nullable Double value,
    @Nullable String label,
    @Nullable String comment,
    @Nullable String annotator,
    Subject subject,
    long timeNanos) {
  public static final int MAX_NAME_CHARS = 256;
  static final int MAX_SESSION_CHARS = 512;
  public static final int MAX_COMMENT_CHARS = 100_000;

  /**
   * What was judged, as far as it is known. A missing trace id is invalid, and a missing span id 0.
   *
   * @param sessionId set if the score is of the whole session
   * @param responseId the id of a model's response, which stands for its span
   */
  public record Subject(
      TraceId traceId, long spanId, @Nullable String sessionId, @Nullable String responseId) {
    public boolean hasTrace() {
      return !traceId.equals(TraceId.INVALID);
    }

    public boolean isNamed() {
      return hasTrace() || spanId != 0 || sessionId != null || responseId != null;
    }

    public Subject in(TraceId knownTraceId, long knownSpanId) {
      return new Subject(knownTraceId, knownSpanId, sessionId, responseId);
    }
  }

  /** A greater value could make a sum infinite. */
  static boolean isValue(double value) {
    return Math.abs(value) <= 1e15;
  }

  /** Returns an id that is the same whenever the same thing is sent again. */
  static String idFrom(Slice identity) {
    return UUID.nameUUIDFromBytes(identity.copy()).toString();
  }
}
