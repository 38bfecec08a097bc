package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;
import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import dev.turngate.otlp.Key;
import java.util.List;

/** LiveKit Agents. One trace is a whole call. */
final class LiveKit implements Dialect {
  private static final Key AGENT = Key.of("lk.agent_label");
  private static final Key TOOL_NAME = Key.of("lk.function_tool.name");
  private static final Key TOOL_CALL_ID = Key.of("lk.function_tool.id");
  private static final Key TOOL_FAILED = Key.of("lk.function_tool.is_error");

  @Override
  public void read(Reading span) {
    if (!span.span().scopeName().equals("livekit-agents")) {
      return;
    }
    switch (span.name()) {
      case "agent_session" -> {
        span.type(SpanType.AGENT);
        span.read(Fact.AGENT_NAME, AGENT);
      }
      case "llm_request" -> span.type(SpanType.GENERATION);
      case "llm_node", "llm_request_run" -> span.type(SpanType.OTHER);
      case "function_tool" -> {
        span.type(SpanType.TOOL);
        span.read(Fact.TOOL_NAME, TOOL_NAME);
        span.read(Fact.TOOL_CALL_ID, TOOL_CALL_ID);
        if ("true".equals(span.text(TOOL_FAILED))) {
          span.fail(null);
        }
      }
      default -> {}
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("lk.pii.function_tool.arguments"),
        input("lk.function_tool.arguments"),
        output("lk.pii.function_tool.output"),
        output("lk.function_tool.output"),
        copy("lk.pii."),
        copy("lk.user_input"),
        copy("lk.chat_ctx"),
        copy("lk.response."));
  }
}
