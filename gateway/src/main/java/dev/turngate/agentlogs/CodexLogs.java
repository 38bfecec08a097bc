package dev.turngate.agentlogs;

import dev.turngate.dialect.Usage;
import java.util.List;
import java.util.Set;

/**
 * Reads Codex's logs. The ones with usage never name a trace, so the others must show whether there
 * is one.
 */
final class CodexLogs {
  private static final String AGENT = "codex";

  private CodexLogs() {}

  static void read(AgentLog log, Conversation conversation, List<MadeSpan> made) {
    String event = log.name().substring("codex.".length());
    if (Set.of("user_prompt", "api_request", "websocket_request", "tool_result").contains(event)) {
      conversation.isUntraced = !log.isTraced();
    }
    if (!conversation.isUntraced || log.isTraced()) {
      return;
    }
    switch (event) {
      case "user_prompt" -> conversation.begin(log, made).agent(AGENT).asked(log.text("prompt"));
      case "api_request", "websocket_request" -> conversation.requestNanos = log.startNanos();
      case "sse_event", "websocket_event" -> readCall(log, conversation, made);
      case "tool_result" ->
          conversation
              .current(log, AGENT, made)
              .tool(log.text("tool_name"), log.text("mcp_server"), log.text("arguments"))
              .with("gen_ai.tool.call.id", log.text("call_id"))
              .with("gen_ai.tool.call.result", log.text("output"))
              .failIf("false".equals(log.text("success")), null);
      case "agent_response" -> conversation.current(log, AGENT, made).answer(log.text("response"));
      default -> {}
    }
  }

  private static void readCall(AgentLog log, Conversation conversation, List<MadeSpan> made) {
    Usage usage =
        Usage.of(
            log.count("input_token_count"),
            log.count("output_token_count"),
            log.count("cached_token_count"),
            log.count("cache_write_token_count"),
            log.count("reasoning_token_count"));
    String error = log.text("error.message");
    if ("response.completed".equals(log.text("event.kind")) && (usage.isKnown() || error != null)) {
      long request = conversation.requestNanos;
      conversation
          .current(log, AGENT, made)
          .call(
              log.text("model"),
              "openai",
              request > 0 && request < log.nanos() ? request : log.nanos())
          .usage(usage)
          .failIf(error != null, error);
    }
  }
}
