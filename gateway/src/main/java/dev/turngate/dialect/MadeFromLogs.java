package dev.turngate.dialect;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;

/** The spans that the gateway makes from a coding agent's logs. They have GenAI attributes. */
public final class MadeFromLogs implements Dialect {
  public static final String SCOPE = "turngate.logs";

  /** The name of the span that holds what an agent answered. */
  public static final String ANSWER = "answer";

  /** This stands for a span's status message in {@link #SOURCES}. */
  public static final String STATUS = "status.message";

  /**
   * For each attribute of these spans, the attributes of logs that its value may be copied from.
   */
  public static final ListMultimap<String, String> SOURCES =
      ImmutableListMultimap.<String, String>builder()
          .putAll("gen_ai.input.messages", "prompt")
          .putAll("gen_ai.output.messages", "response", "response_text")
          .putAll("gen_ai.tool.call.arguments", "tool_input", "arguments", "function_args")
          .putAll("gen_ai.tool.call.result", "output")
          .putAll("gen_ai.tool.call.id", "tool_use_id", "call_id")
          .putAll(
              "gen_ai.tool.name", "tool_name", "function_name", "tool_parameters", "mcp_tool_name")
          .putAll("mcp.server.name", "mcp_server", "mcp_server_name", "tool_parameters")
          .putAll("gen_ai.agent.name", "agent.name", "agent_name")
          .putAll("gen_ai.request.model", "model")
          .putAll("gen_ai.conversation.id", "session.id", "conversation.id")
          .putAll("gen_ai.usage.cost", "cost_usd")
          .putAll(STATUS, "error", "error.message")
          .build();

  MadeFromLogs() {}

  @Override
  public void read(Reading span) {
    if (!span.span().scopeName().equals(SCOPE)) {
      return;
    }
    if (GenAi.type(span) == SpanType.AGENT) {
      span.coverage(Coverage.OPEN_ENDED);
    } else if (span.name().equals(ANSWER)) {
      span.set(Fact.ACTIVITY, Fact.ANSWER);
    }
  }
}
