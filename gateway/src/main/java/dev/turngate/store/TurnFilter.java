package dev.turngate.store;

import dev.turngate.search.Query;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one turn must meet, all of it.
 *
 * @param words as the user typed them, or empty
 * @param ofTurn tags of the turn as a whole
 * @param ofStep tags that lead to one of its steps
 * @param untilMillis like {@code fromMillis} for its start, but exclusive
 */
public record TurnFilter(
    String words,
    Query ofTurn,
    Query ofStep,
    Map<String, String> metadata,
    @Nullable ScoreCondition score,
    long fromMillis,
    long untilMillis) {
  static final TurnFilter NONE = ofMetadata(Map.of(), 0, Long.MAX_VALUE);

  static TurnFilter ofMetadata(Map<String, String> metadata, long fromMillis, long untilMillis) {
    return new TurnFilter("", Query.ALL, Query.ALL, metadata, null, fromMillis, untilMillis);
  }

  Query tags() {
    return ofTurn.and(ofStep);
  }

  boolean isOnlyTime() {
    return words.isEmpty() && tags().equals(Query.ALL) && metadata.isEmpty() && score == null;
  }
}
