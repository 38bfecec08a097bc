package dev.turngate.score;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.regex.Pattern;

/** The feedback that MLflow's clients send to their tracking URI. */
final class MlflowAssessments implements ScoreFormat {
  private static final Pattern PATH = Pattern.compile("/api/3\\.0/mlflow/traces/[^/]+/assessments");

  @Override
  public boolean takes(String path) {
    return PATH.matcher(path).matches();
  }

  @Override
  public List<JsonNode> entries(String path, JsonNode body) {
    return List.of(body.path("assessment"));
  }

  @Override
  public Score read(JsonNode entry, long nowNanos) {
    return ScoreFields.score(
        ScoreFields.id(entry, "assessment_id"),
        entry.path("assessment_name"),
        entry.at("/feedback/value"),
        MissingNode.getInstance(),
        entry.path("rationale"),
        entry.at("/source/source_type").asText("HUMAN").replace("_JUDGE", ""),
        ScoreFields.subject(entry, "trace_id", "span_id", "session_id"),
        nowNanos);
  }

  @Override
  public JsonNode reply(JsonNode body, List<Score> scores, List<String> faults) {
    ((ObjectNode) body.get("assessment")).put("assessment_id", scores.get(0).id());
    return body;
  }
}
