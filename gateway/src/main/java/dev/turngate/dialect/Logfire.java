package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;
import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import dev.turngate.otlp.Key;
import java.util.List;
import java.util.Locale;

/** Logfire's own spans, and its instrumentations of the OpenAI Agents SDK, OpenAI and MCP. */
final class Logfire implements Dialect {
  private static final Key SPAN_TYPE = Key.of("logfire.span_type");
  private static final Key TEMPLATE = Key.of("logfire.msg_template");
  private static final Key NAME = Key.of("name");
  private static final Key GROUP_ID = Key.of("group_id");
  private static final Key METADATA = Key.of("metadata");
  private static final Key MCP_DATA = Key.of("mcp_data");
  private static final Key USAGE = Key.of("usage");
  private static final Key RESPONSE = Key.of("response");
  private static final Key RESPONSE_DATA = Key.of("response_data");
  private static final Key REQUEST = Key.of("request");

  @Override
  public void read(Reading span) {
    String kind = span.text(SPAN_TYPE);
    if (kind == null) {
      return;
    }
    String template = String.valueOf(span.text(TEMPLATE)).toLowerCase(Locale.ROOT);
    if (kind.equals("log") && template.startsWith("streaming response from")) {
      span.type(
          span.isNormalized() && GenAi.type(span) == null ? SpanType.OTHER : SpanType.GENERATION);
      span.coverage(Coverage.EARLIER_CALL);
      readUsage(span);
    } else if (!kind.equals("span")) {
      span.type(SpanType.OTHER); // A log, or an early copy of a span under another id.
    } else if (template.startsWith("openai agents trace:")) {
      span.session(span.text(GROUP_ID));
      span.metadata(span.json(METADATA));
    } else if (template.startsWith("agent run:")) {
      span.type(SpanType.AGENT);
      span.read(Fact.AGENT_NAME, NAME);
    } else if (template.startsWith("function:")) {
      span.type(SpanType.TOOL);
      span.read(Fact.TOOL_NAME, NAME);
      span.set(Fact.MCP_SERVER, Json.text(span.json(MCP_DATA).path("server")));
    } else if (template.startsWith("responses api")
        || template.startsWith("chat completion with")
        || template.startsWith("message with")) {
      span.type(SpanType.GENERATION);
      readUsage(span);
    } else if (template.startsWith("mcp ") && template.contains(": tools/call")) {
      span.type(SpanType.TOOL);
      span.set(Fact.TOOL_TYPE, Fact.MCP_CALL);
      span.set(Fact.TOOL_NAME, Json.text(span.json(REQUEST).at("/params/name")));
    }
  }

  private static void readUsage(Reading span) {
    span.usage(UsageObjects.standard(span.json(USAGE)));
    span.usage(UsageObjects.standard(Json.members(span.utf8(RESPONSE), "usage").path("usage")));
    span.usage(
        UsageObjects.standard(Json.members(span.utf8(RESPONSE_DATA), "usage").path("usage")));
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("request_data"),
        input("raw_input"),
        input("input"),
        input("request"),
        output("response_data"),
        output("output"),
        output("response"),
        copy("events"));
  }
}
