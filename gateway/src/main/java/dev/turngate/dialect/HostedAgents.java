package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;

import dev.turngate.otlp.Key;
import java.util.List;

/** The trace export of OpenAI's hosted Agents API: GenAI attributes, with usage on agents alone. */
final class HostedAgents implements Dialect {
  private static final String PREFIX = "openai.managed_agents.";
  private static final Key SESSION_ID = Key.of(PREFIX + "session.id");
  private static final Key TURN_ID = Key.of(PREFIX + "turn.id");
  private static final Key SUBAGENT_ID = Key.of(PREFIX + "subagent.id");
  private static final Key ERROR_DATA = Key.of(PREFIX + "error.data");
  private static final UsageKeys TOTAL = UsageKeys.standard(PREFIX + "usage.total.");

  @Override
  public void read(Reading span) {
    if (!span.attributes().has(SESSION_ID)
        && !span.span().scopeName().equals("openai.managed_agents")) {
      return;
    }
    span.session(SESSION_ID);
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
      span.coverage(Coverage.SUBTREE);
      span.usage(TOTAL.read(span));
    }
  }

  private static void readTool(Reading span) {
    var call = Json.members(span.utf8(GenAi.TOOL_ARGUMENTS), "type", "server_label");
    if (Fact.MCP_CALL.equals(call.path("type").textValue())) {
      span.set(Fact.TOOL_TYPE, Fact.MCP_CALL);
      span.set(Fact.MCP_SERVER, call.path("server_label").textValue());
    }
  }

  @Override
  public List<Place> content() {
    return List.of(copy(ERROR_DATA.toString()));
  }
}
