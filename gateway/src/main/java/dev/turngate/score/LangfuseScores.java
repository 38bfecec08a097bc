package dev.turngate.score;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Trees;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Langfuse's scores, as its clients send them and as its server takes them. */
public final class LangfuseScores implements ScoreFormat, ScoreApi {
  public static final LangfuseScores API = new LangfuseScores();

  private static final String SCORES = "/api/public/scores";

  /** Clients before version 5 wrap each score in an event, and post it here. */
  private static final String INGESTION = "/api/public/ingestion";

  private LangfuseScores() {}

  @Override
  public boolean takes(String path) {
    return path.equals(SCORES) || path.equals(INGESTION);
  }

  @Override
  public List<JsonNode> entries(String path, JsonNode body) {
    return ScoreFields.oneOrMany(path.equals(INGESTION) ? body.path("batch") : body);
  }

  @Override
  public Score read(JsonNode entry, long nowNanos) {
    if (entry.has("body") && !entry.path("type").asText().equals("score-create")) {
      throw new MalformedException(
          "Turngate takes only scores here; traces go to /v1/traces as OTLP");
    }
    JsonNode score = entry.has("body") ? entry.get("body") : entry;
    JsonNode value = score.path("value");
    JsonNode comment = score.path("comment");
    switch (score.path("dataType").asText()) {
      case "BOOLEAN" -> value = BooleanNode.valueOf(value.asBoolean() || value.asDouble() != 0);
      case "TEXT", "CORRECTION" -> {
        comment = TextNode.valueOf((value.asText("") + "\n" + comment.asText("")).strip());
        value = MissingNode.getInstance();
      }
      default -> {}
    }
    return ScoreFields.score(
        ScoreFields.id(score, "id"),
        score.path("name"),
        value,
        MissingNode.getInstance(),
        comment,
        null,
        ScoreFields.subject(score, "traceId", "observationId", "sessionId"),
        nowNanos);
  }

  @Override
  public boolean takesPart() {
    return true;
  }

  @Override
  public JsonNode reply(JsonNode body, List<Score> scores, List<String> faults) {
    ObjectNode reply =
        Trees.JSON
            .createObjectNode()
            .put("id", scores.isEmpty() ? "" : scores.get(0).id())
            .put("message", "Accepted");
    // The Python client logs an error for any reply that has these counts.
    if (!faults.isEmpty()) {
      reply.put("accepted", scores.size()).put("rejected", faults.size());
    }
    reply.putArray("successes");
    ArrayNode errors = reply.putArray("errors");
    faults.forEach(fault -> errors.addObject().put("status", 400).put("message", fault));
    return reply;
  }

  @Override
  public @Nullable JsonNode check(String path, String project) {
    if (!path.equals("/api/public/projects")) {
      return null;
    }
    ObjectNode reply = Trees.JSON.createObjectNode();
    ObjectNode own = reply.putArray("data").addObject().put("id", project).put("name", project);
    own.putObject("organization").put("id", "turngate").put("name", "Turngate");
    own.putObject("metadata");
    return reply;
  }

  @Override
  public String tracesPath() {
    return "/api/public/otel/v1/traces";
  }

  @Override
  public boolean canSend(Score score) {
    return (score.subject().hasTrace() || score.subject().sessionId() != null)
        && (score.value() != null || score.label() != null || score.comment() != null);
  }

  @Override
  public boolean needsTurnFirst() {
    return false;
  }

  /** Only the latest servers take a list, so each score is a request. */
  @Override
  public List<Post> posts(List<Score> scores) {
    return scores.stream().map(score -> new Post(SCORES, write(score))).toList();
  }

  private static JsonNode write(Score score) {
    ObjectNode body =
        Trees.JSON
            .createObjectNode()
            .put("id", score.id())
            .put("name", score.name())
            .put("comment", score.comment());
    Score.Subject subject = score.subject();
    if (subject.sessionId() != null) {
      body.put("sessionId", subject.sessionId());
    } else {
      body.put("traceId", subject.traceId().hex())
          .put("observationId", subject.spanId() == 0 ? null : SpanId.hex(subject.spanId()));
    }
    Double value = score.value();
    if (value != null) {
      boolean isBoolean =
          (value == 1 && "true".equals(score.label()))
              || (value == 0 && "false".equals(score.label()));
      body.put("value", value).put("dataType", isBoolean ? "BOOLEAN" : "NUMERIC");
    } else if (score.label() != null) {
      body.put("value", score.label()).put("dataType", "CATEGORICAL");
    } else {
      // Langfuse refuses a longer text as a value. The comment has all of it.
      body.put("value", Text.head(String.valueOf(score.comment()), 500)).put("dataType", "TEXT");
    }
    return body.removeNulls();
  }
}
