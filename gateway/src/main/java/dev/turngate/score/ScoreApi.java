package dev.turngate.score;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** A provider's own way of taking scores. */
public interface ScoreApi {
  /** One request. Its path takes the place of the provider's path for traces. */
  record Post(String path, JsonNode body) {}

  /** Returns what the provider's URL for traces has after its base. */
  String tracesPath();

  /** Whether the provider can tell from these ids what was judged. */
  boolean canSend(Score score);

  /** Whether the provider gives up on a score whose turn does not follow soon. */
  boolean needsTurnFirst();

  /** Sending any of them twice must do no harm. */
  List<Post> posts(List<Score> scores);
}
