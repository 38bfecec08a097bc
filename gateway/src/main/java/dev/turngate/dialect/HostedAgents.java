package dev.turngate.dialect;

import dev.turngate.otlp.Key;

/** The trace export of OpenAI's hosted Agents API: GenAI attributes, with usage on agents alone. */
final class HostedAgents implements Dialect {
  private static final String PREFIX = "openai.managed_agents.";
  private static final Key SESSION_ID = Key.of(PREFIX + "session.id");
  private static final Key TURN_ID = Key.of(PREFIX + "turn.id");
  private static final Key SUBAGENT_ID = Key.of(PREFIX + "subagent.id");
  private static final Key ERROR_DATA = Key.of(PREFIX + "error.data");
  private static final Key TOTAL_INPUT = Key.of(PREFIX + "usage.total.input_tokens");
  private static final Key TOTAL_OUTPUT = Key.of(PREFIX + "usage.total.output_tokens");
  private static final Key TOTAL_CACHED = Key.of(PREFIX + "usage.total.cache_read.input_tokens");
  private static final Key TOTAL_REASONING = Key.of(PREFIX + "usage.total.reasoning.output_tokens");

  @Override
  public void read(Reading span) {
    if (!span.attributes().has(SESSION_ID)
        && !span.span().scopeName().equals("openai.managed_agents")) {
      return;
    }
    span.read(Fact.SESSION_ID, SESSION_ID);
    span.read(Fact.TURN_ID, TURN_ID);
    span.type(GenAi.type(span));
    if (span.is(SpanType.AGENT)) {
      readAgent(span);
    } else if (span.is(SpanType.TOOL)) {
      readTool(span);
    }
    if (span.span().hasErrorStatus()) {
      span.fail(span.span().statusMessage());
      span.read(Fact.ERROR, ERROR_DATA);
    }
  }

  private static void readAgent(Reading span) {
    span.read(Fact.AGENT_ID, SUBAGENT_ID);
    if (!GenAi.usage(span).isKnown()) {
      var all = span.attributes();
      span.coverage(Coverage.SUBTREE);
      span.usage(
          Usage.of(
              all.count(TOTAL_INPUT),
              all.count(TOTAL_OUTPUT),
              all.count(TOTAL_CACHED),
              Usage.UNKNOWN,
              all.count(TOTAL_REASONING)));
    }
  }

  private static void readTool(Reading span) {
    var call = Json.members(span, GenAi.TOOL_ARGUMENTS, "type", "server_label");
    if (Fact.MCP_CALL.equals(call.path("type").textValue())) {
      span.set(Fact.TOOL_TYPE, Fact.MCP_CALL);
      span.set(Fact.MCP_SERVER, call.path("server_label").textValue());
    }
  }
}
