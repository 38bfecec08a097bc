package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;
import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import dev.turngate.otlp.Key;
import java.util.List;

/** Mastra's OpenTelemetry exporter. */
final class Mastra implements Dialect {
  private static final Key TYPE = Key.of("mastra.span.type");
  private static final Key OLD_AGENT_NAME = Key.of("agent.id");
  private static final Key METADATA = Key.of("mastra.metadata.");
  private static final Key[] SESSION = Key.all("", "mastra.metadata.threadId", "threadId");
  private static final Key[] MCP_SERVER =
      Key.all("", "mastra.mcp_tool_call.server_name", "mcp.server", "server.address");

  @Override
  public void read(Reading span) {
    String type = span.text(TYPE);
    if (type == null) {
      return;
    }
    // The first kinds of generation are the whole loop of calls; the innermost kind sent counts.
    span.type(
        switch (type) {
          case "agent_run" -> SpanType.AGENT;
          case "model_generation", "llm_generation", "model_step", "model_inference" ->
              SpanType.GENERATION;
          case "tool_call", "mcp_tool_call" -> SpanType.TOOL;
          default -> SpanType.OTHER;
        });
    if (type.equals("mcp_tool_call")) {
      span.set(Fact.TOOL_TYPE, Fact.MCP_CALL);
      span.read(Fact.MCP_SERVER, MCP_SERVER);
    }
    if (span.is(SpanType.AGENT)) {
      span.session(SESSION);
      span.read(Fact.AGENT_NAME, GenAi.AGENT_NAME, OLD_AGENT_NAME);
      span.attributes().forEachUnder(METADATA, span::metadata);
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("gen_ai.tool.input"),
        input("mastra.agent_run.input"),
        output("gen_ai.tool.output"),
        output("mastra.agent_run.output"),
        input("mastra.model_step.input"),
        output("mastra.model_step.output"),
        input("input"),
        output("output"),
        copy("mastra."));
  }
}
