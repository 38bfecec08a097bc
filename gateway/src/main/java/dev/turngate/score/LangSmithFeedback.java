package dev.turngate.score;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.turngate.content.Trees;
import dev.turngate.otlp.TraceId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The feedback that LangSmith's clients send. */
final class LangSmithFeedback implements ScoreFormat {
  private static final List<String> BASES = List.of("", "/api", "/api/v1");

  @Override
  public boolean takes(String path) {
    return isAt(path, "/feedback");
  }

  private static boolean isAt(String path, String end) {
    return path.endsWith(end) && BASES.contains(path.substring(0, path.length() - end.length()));
  }

  @Override
  public List<JsonNode> entries(String path, JsonNode body) {
    return List.of(body);
  }

  @Override
  public Score read(JsonNode entry, long nowNanos) {
    JsonNode value = entry.path("value");
    boolean hasScore = entry.hasNonNull("score");
    return ScoreFields.score(
        ScoreFields.id(entry, "id"),
        entry.path("key"),
        hasScore ? entry.get("score") : value,
        hasScore ? value : MissingNode.getInstance(),
        entry.path("comment"),
        entry.at("/feedback_source/type").asText().equals("model") ? "LLM" : null,
        subject(entry),
        nowNanos);
  }

  /**
   * A run that began as a span has the span's id with zeroes in front. Any other run's id is on no
   * span, so only the id of its trace can lead to its turn.
   */
  private static Score.Subject subject(JsonNode feedback) {
    TraceId run = ScoreFields.traceId(feedback, "run_id");
    TraceId trace = ScoreFields.traceId(feedback, "trace_id");
    if (run.high() == 0 && run.low() != 0) {
      return new Score.Subject(TraceId.INVALID, run.low(), null, null);
    }
    TraceId named = trace.equals(TraceId.INVALID) ? run : trace;
    return new Score.Subject(
        named,
        0,
        named.equals(TraceId.INVALID) ? ScoreFields.id(feedback, "feedback_thread_id") : null,
        null);
  }

  @Override
  public JsonNode reply(JsonNode body, List<Score> scores, List<String> faults) {
    return body;
  }

  @Override
  public @Nullable JsonNode check(String path, String project) {
    return isAt(path, "/info") ? Trees.JSON.createObjectNode() : null;
  }
}
