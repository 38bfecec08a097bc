package dev.turngate.agentlogs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Usage;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Reads Claude Code's logs. They name their turn, except in its first versions. */
final class ClaudeCodeLogs {
  private static final String AGENT = "claude-code";
  private static final Set<String> USED =
      Set.of("user_prompt", "api_request", "api_error", "tool_result", "assistant_response");

  private ClaudeCodeLogs() {}

  static void read(AgentLog log, String sessionId, Conversation conversation, List<MadeSpan> made) {
    String event = log.name().replaceFirst("^claude_code\\.", "");
    if (log.isTraced() || !USED.contains(event)) {
      return;
    }
    String promptId = log.text("prompt.id");
    MadeTurn turn =
        promptId != null
            ? new MadeTurn(log, sessionId, promptId, made)
            : event.equals("user_prompt")
                ? conversation.begin(log, made)
                : conversation.current(log, AGENT, made);
    turn.within(log.text("agent_id"));
    switch (event) {
      case "user_prompt" -> turn.agent(AGENT).asked(log.text("prompt"));
      case "tool_result" -> readTool(log, turn);
      case "assistant_response" -> turn.answer(log.text("response"));
      default -> readCall(log, turn, event.equals("api_error"));
    }
  }

  private static void readCall(AgentLog log, MadeTurn turn, boolean failed) {
    if (log.text("agent_id") != null) {
      turn.agent(Objects.requireNonNullElse(log.text("agent.name"), "subagent"));
    }
    long read = log.count("cache_read_tokens");
    long written = log.count("cache_creation_tokens");
    MadeSpan call = turn.call(log.text("model"), "anthropic", log.startNanos());
    call.usage(
        Usage.of(
                log.count("input_tokens"), log.count("output_tokens"), read, written, Usage.UNKNOWN)
            .withCacheAdded());
    call.cost(Math.round(log.json("cost_usd").asDouble() * 1e6));
    call.failIf(failed, log.text("error"));
  }

  /** An MCP tool's own name is among its parameters, if the user lets those be logged. */
  private static void readTool(AgentLog log, MadeTurn turn) {
    JsonNode parameters = log.json("tool_parameters");
    String name = log.text("tool_name");
    turn.tool(
            parameters.path("mcp_tool_name").asText(name),
            parameters.path("mcp_server_name").textValue(),
            log.text("tool_input"))
        .with("gen_ai.tool.call.id", log.text("tool_use_id"))
        .with("gen_ai.tool.type", "mcp_tool".equals(name) ? Fact.MCP_CALL : null)
        .failIf("false".equals(log.text("success")), log.text("error"));
  }
}
