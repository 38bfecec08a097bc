package dev.turngate.dialect;

import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Key;
import java.util.List;

/** Google's Agent Development Kit, for Python, TypeScript, Go and Java. */
final class GoogleAdk implements Dialect {
  private static final String FRAMEWORK = "gcp.vertex.agent";
  private static final Key RESPONSE = Key.of("gcp.vertex.agent.llm_response");
  private static final Key EVENT_ID = Key.of("gcp.vertex.agent.event_id");
  private static final Key SESSION = Key.of("gcp.vertex.agent.session_id");
  private static final String TOOL_SPAN = "execute_tool ";

  @Override
  public void read(Reading span) {
    if (!span.span().scopeName().equals(FRAMEWORK)
        && !span.attributes().has(RESPONSE)
        && !span.attributes().has(EVENT_ID)) {
      return;
    }
    span.session(SESSION);
    String name = span.name();
    if (name.startsWith(TOOL_SPAN + "(merged")) {
      span.type(SpanType.OTHER); // Bookkeeping for calls made side by side.
    } else if (name.startsWith(TOOL_SPAN)) {
      span.type(SpanType.TOOL); // A tool that throws leaves nothing but this name.
    } else if (name.equals("call_llm")) {
      span.type(SpanType.GENERATION);
      readModelCall(span);
    }
  }

  private static void readModelCall(Reading span) {
    if (FRAMEWORK.equals(GenAi.provider(span))) {
      span.lacks(Fact.PROVIDER);
    }
    JsonNode response =
        Json.members(
            span.utf8(RESPONSE), "usageMetadata", "usage_metadata", "errorCode", "error_code");
    JsonNode raw =
        response.path(response.has("usageMetadata") ? "usageMetadata" : "usage_metadata");
    // Some releases leave thinking tokens out of the attributes; the response has every part.
    span.usage(UsageObjects.gemini(raw));
    String error = Json.text(response.path(response.has("errorCode") ? "errorCode" : "error_code"));
    // Reaching the token limit is reported as an error too, but the call did its work.
    if (error != null && !error.equals("MAX_TOKENS") && !error.equals("STOP")) {
      span.fail(error);
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("gcp.vertex.agent.tool_call_args"),
        input("gcp.vertex.agent.llm_request"),
        output("gcp.vertex.agent.tool_response"),
        output("gcp.vertex.agent.llm_response"));
  }
}
