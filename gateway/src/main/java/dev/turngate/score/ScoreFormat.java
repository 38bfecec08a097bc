package dev.turngate.score;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One client's way of sending scores over HTTP, as JSON. */
public interface ScoreFormat {
  static List<ScoreFormat> all() {
    return List.of(
        new OwnScores(),
        LangfuseScores.API,
        new LangSmithFeedback(),
        PhoenixAnnotations.API,
        new MlflowAssessments());
  }

  /** Whether scores are posted to this path. */
  boolean takes(String path);

  /** Returns the request's entries, each of which is to be one score. */
  List<JsonNode> entries(String path, JsonNode body);

  /** Throws {@link MalformedException} if the entry is no score. */
  Score read(JsonNode entry, long nowNanos);

  /**
   * Whether its client forgets a whole request after an error, so that a wrong entry must cost only
   * itself.
   */
  default boolean takesPart() {
    return false;
  }

  /** {@code faults} has a message for each entry that was left out. */
  JsonNode reply(JsonNode body, List<Score> scores, List<String> faults);

  /**
   * Returns the answer to one of the client's checks at start-up, or null if the path is none of
   * them.
   */
  default @Nullable JsonNode check(String path, String project) {
    return null;
  }
}
