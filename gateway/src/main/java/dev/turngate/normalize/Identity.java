package dev.turngate.normalize;

import dev.turngate.otlp.Key;
import org.jspecify.annotations.Nullable;

/**
 * Puts the turn's session and user on a span, and corrects the other keys that providers read them
 * from.
 */
final class Identity {
  private static final Key[] SESSION = Key.all("", "session.id", "gen_ai.conversation.id");
  private static final Key[] OTHER_SESSIONS =
      Key.all(
          "",
          "langfuse.session.id",
          "langsmith.metadata.session_id",
          "langsmith.metadata.thread_id");
  private static final Key USER = Key.of("user.id");
  private static final Key LANGFUSE_USER = Key.of("langfuse.user.id");

  private Identity() {}

  /** A null value is unknown or hidden, and changes nothing. */
  static void put(SpanEdit span, @Nullable String sessionId, @Nullable String userId) {
    if (sessionId != null) {
      for (Key key : SESSION) {
        span.set(key, sessionId);
      }
      for (Key key : OTHER_SESSIONS) {
        span.correct(key, sessionId);
      }
    }
    if (userId != null) {
      span.set(USER, userId);
      span.correct(LANGFUSE_USER, userId);
    }
  }
}
