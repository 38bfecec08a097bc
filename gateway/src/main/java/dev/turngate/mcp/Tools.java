package dev.turngate.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Images;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Metadata;
import dev.turngate.http.Outbound;
import dev.turngate.http.Refusal;
import dev.turngate.otlp.Text;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Carries out one call of a tool. The SDK has checked its arguments against {@code tools.yaml}. */
record Tools(Api api, ObjectNode arguments) {
  private static final int SESSIONS_PER_PAGE = 10;
  private static final int ROWS_PER_PAGE = 100;

  /** The arguments that choose turns, each with the API's name for it. */
  private static final Map<String, String> FILTERS =
      Map.ofEntries(
          Map.entry("query", "q"),
          Map.entry("user", "metadata[" + Metadata.USER + "]"),
          Map.entry("status", "status"),
          Map.entry("agent", "agent"),
          Map.entry("model", "model"),
          Map.entry("tool", "tool"),
          Map.entry("mcp_server", "mcp_server"),
          Map.entry("failed_call", "failed_call"),
          Map.entry("looped", "looped"),
          Map.entry("score", "score"),
          Map.entry("from", "from"),
          Map.entry("to", "to"),
          Map.entry("time_zone", "time_zone"));

  JsonNode call(String tool) throws SQLException {
    return switch (tool) {
      case "search_sessions" -> searchSessions();
      case "list_turns" -> listTurns();
      case "get_turn" -> getTurn();
      case "find_steps" -> findSteps();
      case "get_step" -> getStep();
      case "usage_report" -> usageReport();
      default -> throw new IllegalArgumentException("tools.yaml has an unknown tool: " + tool);
    };
  }

  /**
   * The API's cursor is past its whole page, so a page that is too large is asked for again with
   * fewer rows.
   */
  private JsonNode searchSessions() throws SQLException {
    for (int limit = SESSIONS_PER_PAGE; ; limit /= 2) {
      JsonNode page =
          get(
              "/v1/dashboard/search",
              filters("limit", Integer.toString(limit), "after", text("cursor")));
      var answer = new Answer("sessions");
      if (page.path("data").valueStream().map(Rows::match).allMatch(answer::add)) {
        return answer.finish(page.path("next").textValue());
      }
    }
  }

  private JsonNode listTurns() throws SQLException {
    JsonNode page =
        get(
            session() + "/turns",
            Map.of(
                "order",
                text("order"),
                "limit",
                Integer.toString(ROWS_PER_PAGE),
                "after",
                text("cursor")));
    var answer = new Answer("turns");
    String last = null;
    for (JsonNode turn : page.path("data")) {
      if (!answer.add(Rows.turn(turn))) {
        return answer.finish(last);
      }
      last = turn.path("id").asText();
    }
    return answer.finish(page.path("has_more").asBoolean() ? last : null);
  }

  private JsonNode getTurn() throws SQLException {
    JsonNode outline = get(turn(text("turn_id")) + "/spans", Map.of());
    List<ObjectNode> steps = Rows.tree(outline);
    var answer = new Answer("steps");
    answer
        .body
        .<ObjectNode>set("turn", Rows.turn(outline.path("turn")))
        .put("total_steps", steps.size());
    return answer.page(steps, index(text("cursor")));
  }

  /**
   * The cursor is how many of the API's matches were given already, and the cursor of that page.
   */
  private JsonNode findSteps() throws SQLException {
    String[] cursor = (text("cursor").isEmpty() ? "0:" : text("cursor")).split(":", 2);
    String after = cursor[cursor.length - 1];
    JsonNode page =
        get(
            session() + "/find",
            Map.of("q", text("query"), "failed", text("failed"), "after", after));
    var answer = new Answer("steps");
    String turnId = null;
    Map<String, JsonNode> steps = new HashMap<>();
    for (int at = index(cursor[0]); at < page.path("data").size(); at++) {
      JsonNode place = page.path("data").get(at);
      if (!place.path("turn_id").asText().equals(turnId)) {
        turnId = place.path("turn_id").asText();
        steps.clear();
        get(turn(turnId) + "/spans", Map.of())
            .path("data")
            .forEach(step -> steps.put(step.path("span_id").asText(), step));
      }
      if (!answer.add(
          Rows.step(steps.getOrDefault(place.path("span_id").asText(), place))
              .put("turn_id", turnId))) {
        return answer.finish(at + ":" + after);
      }
    }
    return answer.finish(page.hasNonNull("next") ? "0:" + page.get("next").asText() : null);
  }

  private JsonNode getStep() throws SQLException {
    String span = turn(text("turn_id")) + "/spans/" + Outbound.escape(text("span_id"));
    ObjectNode answer = Trees.JSON.createObjectNode();
    String whole;
    if (arguments.path("attributes").asBoolean()) {
      whole = new Images().takeFrom(get(span, Map.of()).path("resourceSpans").path(0).toString());
    } else {
      JsonNode content = get(span + "/content", Map.of("changes", "true", "images_apart", "true"));
      boolean withHistory = arguments.path("history").asBoolean();
      whole = Transcript.of(content, withHistory);
      if (content.has("changes") && !withHistory) {
        answer.put(
            "repeated_messages_left_out",
            content.path("input").size() - content.at("/changes/new_input").size());
      }
    }
    int from = Math.min(index(text("cursor")), whole.length());
    String piece = Text.head(whole.substring(from), Answer.MAX_CHARS);
    // An escape in JSON takes up to six characters.
    while (TextNode.valueOf(piece).toString().length() > Answer.MAX_CHARS) {
      piece = Text.head(piece, piece.length() * 3 / 4);
    }
    answer.put("total_chars", whole.length()).put("content", piece);
    return from + piece.length() < whole.length()
        ? answer.put("next_cursor", Integer.toString(from + piece.length()))
        : answer;
  }

  private JsonNode usageReport() throws SQLException {
    int from = index(text("cursor"));
    JsonNode report =
        get(
            "/v1/usage",
            filters(
                "by",
                text("by"),
                "sort",
                text("sort"),
                "limit",
                Integer.toString(ROWS_PER_PAGE),
                "after",
                Integer.toString(from)));
    var answer = new Answer("rows");
    answer
        .body
        .<ObjectNode>set("total", Rows.usage(report.path("total")))
        .set("total_rows", report.path("rows"));
    long next =
        from + report.path("data").valueStream().map(Rows::usage).takeWhile(answer::add).count();
    return answer.finish(next < report.path("rows").asLong() ? Long.toString(next) : null);
  }

  private Map<String, String> filters(String... moreNamesAndValues) {
    Map<String, String> parameters = new HashMap<>();
    FILTERS.forEach((argument, parameter) -> parameters.put(parameter, text(argument)));
    arguments
        .path("metadata")
        .forEachEntry((key, value) -> parameters.put("metadata[" + key + "]", value.asText()));
    for (int i = 0; i < moreNamesAndValues.length; i += 2) {
      parameters.put(moreNamesAndValues[i], moreNamesAndValues[i + 1]);
    }
    parameters.values().removeIf(String::isEmpty);
    return parameters;
  }

  private JsonNode get(String path, Map<String, String> parameters) throws SQLException {
    return api.get(path, parameters, text("project"));
  }

  private String session() {
    return "/v1/agents/sessions/" + Outbound.escape(text("session_id"));
  }

  private String turn(String id) {
    return session() + "/turns/" + Outbound.escape(id);
  }

  private String text(String argument) {
    return arguments.path(argument).asText("");
  }

  private static int index(String cursor) {
    if (!cursor.matches("\\d{0,9}")) {
      throw new Refusal(
          Refusal.Reason.MALFORMED, "cursor must be the next_cursor of this tool's last answer.");
    }
    return Integer.parseInt("0" + cursor);
  }
}
