package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Key;
import java.util.List;

/** The OpenAI Agents SDK's own format, once the receiver has put it into GenAI attributes. */
public final class OpenAiAgents implements Dialect {
  /** What those attributes cannot say. */
  public static final Key SPAN_TYPE = Key.of("openai.agents.span.type");

  public static final Key SPAN_DATA = Key.of("openai.agents.span.data");
  public static final Key TRACE_METADATA = Key.of("openai.agents.trace.metadata");
  public static final Key ERROR_DATA = Key.of("openai.agents.error.data");

  OpenAiAgents() {}

  @Override
  public void read(Reading span) {
    String type = span.text(SPAN_TYPE);
    if (type == null) {
      return;
    }
    span.metadata(span.json(TRACE_METADATA));
    switch (type) {
      // The source ends first and may have no parent, so the turn looks whole too early.
      case "handoff" ->
          span.set(Fact.AWAITS_AGENT, Json.text(span.json(SPAN_DATA).path("to_agent")));
      case "mcp_tools" ->
          span.set(Fact.AWAITS_AGENT, span.span().parentId() == 0 ? Fact.ANY : null);
      case "custom" -> readLoopStep(span);
      default -> {}
    }
  }

  /** In JavaScript, a Responses call has its usage only on the step around it. */
  private static void readLoopStep(Reading span) {
    JsonNode data = span.json(SPAN_DATA).path("data");
    if ("turn".equals(data.path("sdk_span_type").textValue())) {
      span.coverage(Coverage.SUBTREE);
      span.usage(UsageObjects.standard(data.path("usage")));
    }
  }

  @Override
  public List<Place> content() {
    return List.of(copy(SPAN_DATA.toString()), copy(ERROR_DATA.toString()));
  }
}
