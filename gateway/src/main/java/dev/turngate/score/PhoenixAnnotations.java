package dev.turngate.score;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Trees;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Phoenix's annotations, as its clients send them and as its server takes them. */
public final class PhoenixAnnotations implements ScoreFormat, ScoreApi {
  public static final PhoenixAnnotations API = new PhoenixAnnotations();

  /** The client annotates sessions from this version on, and asks nothing newer of it. */
  private static final String VERSION = "12.0.0";

  private static final Set<String> ANNOTATORS = Set.of("HUMAN", "LLM", "CODE");
  private static final Set<String> PATHS = Set.of(path("span"), path("trace"), path("session"));

  private PhoenixAnnotations() {}

  private static String path(String kind) {
    return "/v1/" + kind + "_annotations";
  }

  @Override
  public boolean takes(String path) {
    return PATHS.contains(path);
  }

  @Override
  public List<JsonNode> entries(String path, JsonNode body) {
    return ScoreFields.oneOrMany(body.path("data"));
  }

  /** In Phoenix, an annotation replaces one with the same subject, name and identifier. */
  @Override
  public Score read(JsonNode entry, long nowNanos) {
    Score.Subject subject = ScoreFields.subject(entry, "trace_id", "span_id", "session_id");
    JsonNode result = entry.path("result");
    JsonNode identity =
        Trees.JSON
            .createArrayNode()
            .add(subject.traceId().hex())
            .add(subject.spanId())
            .add(subject.sessionId())
            .add(entry.path("name").asText())
            .add(entry.path("identifier").asText(""));
    return ScoreFields.score(
        Score.idFrom(Slice.of(identity.toString())),
        entry.path("name"),
        result.path("score"),
        result.path("label"),
        result.path("explanation"),
        ScoreFields.id(entry, "annotator_kind"),
        subject,
        nowNanos);
  }

  @Override
  public JsonNode reply(JsonNode body, List<Score> scores, List<String> faults) {
    ObjectNode reply = Trees.JSON.createObjectNode();
    ArrayNode data = reply.putArray("data");
    scores.forEach(score -> data.addObject().put("id", score.id()));
    return reply;
  }

  @Override
  public @Nullable JsonNode check(String path, String project) {
    return path.equals("/arize_phoenix_version") ? TextNode.valueOf(VERSION) : null;
  }

  @Override
  public String tracesPath() {
    return "/v1/traces";
  }

  @Override
  public boolean canSend(Score score) {
    Score.Subject subject = score.subject();
    return subject.hasTrace() || subject.spanId() != 0 || subject.sessionId() != null;
  }

  @Override
  public boolean needsTurnFirst() {
    return true;
  }

  @Override
  public List<Post> posts(List<Score> scores) {
    Map<String, ObjectNode> bodies = new TreeMap<>();
    for (Score score : scores) {
      Score.Subject subject = score.subject();
      String kind =
          subject.sessionId() != null ? "session" : subject.spanId() != 0 ? "span" : "trace";
      bodies
          .computeIfAbsent(path(kind), first -> Trees.JSON.createObjectNode())
          .withArrayProperty("data")
          .addObject()
          .put(
              kind + "_id",
              subject.sessionId() != null
                  ? subject.sessionId()
                  : subject.spanId() != 0 ? SpanId.hex(subject.spanId()) : subject.traceId().hex())
          .put("name", score.name())
          .put("identifier", score.id())
          .put(
              "annotator_kind",
              ANNOTATORS.contains(String.valueOf(score.annotator())) ? score.annotator() : "HUMAN")
          .putObject("result")
          .put("score", score.value())
          .put("label", score.label())
          .put("explanation", score.comment());
    }
    return bodies.entrySet().stream()
        .map(each -> new Post(each.getKey(), each.getValue()))
        .toList();
  }
}
