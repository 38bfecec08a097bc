package dev.turngate.store;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one turn must meet, all of it. A null part is no condition.
 *
 * @param untilMillis like {@code fromMillis} for its start, but exclusive
 */
public record TurnFilter(
    @Nullable String words,
    @Nullable String model,
    @Nullable String agent,
    @Nullable String tool,
    @Nullable String server,
    boolean looped,
    @Nullable String outcome,
    Map<String, String> metadata,
    @Nullable ScoreCondition score,
    long fromMillis,
    long untilMillis) {
  static TurnFilter ofMetadata(Map<String, String> metadata, long fromMillis, long untilMillis) {
    return new TurnFilter(
        null, null, null, null, null, false, null, metadata, null, fromMillis, untilMillis);
  }

  /** Whether it asks for anything that only the search index knows. */
  boolean needsIndex() {
    return looped
        || Stream.of(words, model, agent, tool, server, outcome).anyMatch(Objects::nonNull);
  }

  boolean isOnlyTime() {
    return !needsIndex() && metadata.isEmpty() && score == null;
  }
}
