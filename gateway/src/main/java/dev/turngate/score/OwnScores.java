package dev.turngate.score;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.SpanId;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The gateway's own form of a score. */
public final class OwnScores implements ScoreFormat {
  public static final String PATH = "/v1/scores";

  private static final List<String> MEMBERS =
      List.of("id", "name", "value", "label", "comment", "trace_id", "span_id", "session_id");

  OwnScores() {}

  @Override
  public boolean takes(String path) {
    return path.equals(PATH);
  }

  @Override
  public List<JsonNode> entries(String path, JsonNode body) {
    return ScoreFields.oneOrMany(body);
  }

  @Override
  public Score read(JsonNode entry, long nowNanos) {
    if (entry.propertyStream().anyMatch(member -> !MEMBERS.contains(member.getKey()))) {
      throw new MalformedException("a score has only these members: " + String.join(", ", MEMBERS));
    }
    JsonNode value = entry.path("value");
    if (value.isTextual() || value.isContainerNode()) {
      throw new MalformedException("value must be a number or a boolean; text goes in label");
    }
    return ScoreFields.score(
        ScoreFields.id(entry, "id"),
        entry.path("name"),
        value,
        entry.path("label"),
        entry.path("comment"),
        null,
        ScoreFields.subject(entry, "trace_id", "span_id", "session_id"),
        nowNanos);
  }

  @Override
  public JsonNode reply(JsonNode body, List<Score> scores, List<String> faults) {
    ObjectNode reply = Trees.JSON.createObjectNode();
    reply.putArray("data").addAll(scores.stream().map(OwnScores::write).toList());
    return reply;
  }

  /** Returns the score as the API shows it. What it lacks is left out. */
  public static ObjectNode write(Score score) {
    Score.Subject subject = score.subject();
    return Trees.JSON
        .createObjectNode()
        .put("id", score.id())
        .put("name", score.name())
        .put("value", score.value())
        .put("label", score.label())
        .put("comment", score.comment())
        .put("trace_id", subject.hasTrace() ? subject.traceId().hex() : null)
        .put("span_id", subject.spanId() == 0 ? null : SpanId.hex(subject.spanId()))
        .put("session_id", subject.sessionId())
        .put("time_ms", TimeUnit.NANOSECONDS.toMillis(score.timeNanos()))
        .removeNulls();
  }
}
