package dev.turngate.agentlogs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Content;
import dev.turngate.content.Messages;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Text;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads Gemini CLI's logs. Without a terminal, all prompts of a session have one id, so time tells
 * them apart.
 */
final class GeminiCliLogs {
  private static final String AGENT = "gemini-cli";

  private GeminiCliLogs() {}

  static void read(AgentLog log, Conversation conversation, List<MadeSpan> made) {
    Supplier<MadeTurn> turn =
        () ->
            conversation
                .current(log, AGENT, made)
                .within(conversation.subagentOf(String.valueOf(log.text("prompt_id"))));
    switch (log.name()) {
      case "gemini_cli.user_prompt" ->
          conversation.begin(log, made).agent(AGENT).asked(log.text("prompt"));
      case "gemini_cli.agent.start" -> {
        String id = Text.head(String.valueOf(log.text("agent_id")), Conversation.MAX_ID_CHARS);
        conversation.addSubagent(id);
        turn.get().within(id).agent(Objects.requireNonNullElse(log.text("agent_name"), "subagent"));
      }
      case "gemini_cli.api_response" -> readCall(log, turn.get()).lacksInputOf = conversation;
      case "gen_ai.client.inference.operation.details" -> readInput(log, conversation, made);
      case "gemini_cli.api_error" ->
          turn.get()
              .call(log.text("model"), "gcp.gen_ai", log.startNanos())
              .failIf(true, log.text("error.message"));
      case "gemini_cli.tool_call" ->
          turn.get()
              .tool(
                  log.text("function_name"), log.text("mcp_server_name"), log.text("function_args"))
              .failIf("false".equals(log.text("success")), log.text("error"));
      default -> {}
    }
  }

  /**
   * The record with a call's input follows the one with its response, which made two spans at most.
   */
  private static void readInput(AgentLog log, Conversation conversation, List<MadeSpan> made) {
    for (MadeSpan call : made.subList(Math.max(0, made.size() - 2), made.size())) {
      if (call.lacksInputOf == conversation && log.count("gen_ai.usage.input_tokens") >= 0) {
        call.lacksInputOf = null;
        call.with("gen_ai.input.messages", input(log))
            .with("gen_ai.system_instructions", log.text("gen_ai.system_instructions"));
      }
    }
  }

  /** The CLI gives the model's own messages the role "system". */
  private static @Nullable String input(AgentLog log) {
    ArrayNode messages = Messages.of(log.json("gen_ai.input.messages"), "user");
    for (JsonNode message : messages) {
      if (message.path("role").asText().equals("system")) {
        ((ObjectNode) message).put("role", "assistant");
      }
    }
    return messages.isEmpty() ? null : messages.toString();
  }

  private static MadeSpan readCall(AgentLog log, MadeTurn turn) {
    long thoughts = log.count("thoughts_token_count");
    ArrayNode output = Messages.of(log.json("response_text"), "assistant");
    MadeSpan call =
        turn.call(log.text("model"), "gcp.gen_ai", log.startNanos())
            .with("gen_ai.output.messages", output.isEmpty() ? null : output.toString())
            .usage(
                Usage.of(
                    Usage.add(log.count("input_token_count"), log.count("tool_token_count")),
                    Usage.add(log.count("output_token_count"), thoughts),
                    log.count("cached_content_token_count"),
                    Usage.UNKNOWN,
                    thoughts));
    // The CLI also calls models to route a prompt and to check for loops.
    boolean isConversation = !String.valueOf(log.text("role")).startsWith("utility");
    if (isConversation
        && !output.isEmpty()
        && !output.findValuesAsText("type").contains("tool_call")) {
      turn.answer(
          output
              .valueStream()
              .map(chunk -> Content.text(chunk, "text"))
              .collect(Collectors.joining()));
    }
    return call;
  }
}
