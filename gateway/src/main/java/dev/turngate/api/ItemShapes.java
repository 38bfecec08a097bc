package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Content;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Fact;
import dev.turngate.otlp.SpanId;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The kinds of item in OpenAI's Agents API. Each method fills in one that has its ids. */
final class ItemShapes {
  private ItemShapes() {}

  static ObjectNode question(ObjectNode item, String text) {
    item.put("type", "message").put("status", "completed").put("role", "user").putNull("phase");
    return withText(item, "content", "input_text", text);
  }

  static ObjectNode reply(ObjectNode item, String text, @Nullable String phase) {
    item.put("type", "message")
        .put("status", "completed")
        .put("role", "assistant")
        .put("phase", phase);
    return withText(item, "content", "output_text", text);
  }

  static ObjectNode reasoning(ObjectNode item, Step generation, String text) {
    item.put("type", "reasoning").put("status", statusWithoutFailed(generation));
    return withText(item, "summary", "summary_text", text);
  }

  static ObjectNode delegation(ObjectNode item, Step subagent, String task) {
    item.put("type", "create_subagent_call")
        .put("status", status(subagent))
        .put("agent_id", Objects.requireNonNull(subagent.parentAgent()).agentId())
        .put("model", subagent.get(Fact.MODEL))
        .putNull("reasoning_effort");
    return withText(item, "content", "output_text", task);
  }

  /** Only a function has a second item, for its result. */
  static List<ObjectNode> tool(ObjectNode item, ObjectNode second, Step tool, Content content) {
    item.put("status", status(tool));
    return switch (tool.toolType()) {
      case Fact.MCP_CALL -> {
        item.put("type", Fact.MCP_CALL).setAll(mcpCall(tool, content));
        yield List.of(
            item.put("server_label", Objects.requireNonNullElse(tool.get(Fact.MCP_SERVER), "")));
      }
      case "command_execution" -> List.of(command(item, tool, content));
      case "web_search_call" -> List.of(search(item, tool, content));
      default -> {
        String callId =
            Objects.requireNonNullElse(tool.get(Fact.TOOL_CALL_ID), SpanId.hex(tool.id()));
        item.put("type", "function_call")
            .put("call_id", callId)
            .put("name", tool.toolName())
            .set("arguments", json(content.arguments()));
        second
            .put("type", "function_call_output")
            .put("status", status(tool))
            .put("call_id", callId)
            .put("output", content.result())
            .put("error", tool.get(Fact.ERROR));
        yield List.of(item, second);
      }
    };
  }

  /** The hosted API's export has the whole call in the span's arguments. */
  static ObjectNode mcpCall(Step tool, Content content) {
    JsonNode arguments = json(content.arguments());
    JsonNode whole =
        arguments.path("type").asText().equals(Fact.MCP_CALL)
            ? arguments
            : Trees.JSON.missingNode();
    ObjectNode call = Trees.JSON.createObjectNode().put("server_label", tool.get(Fact.MCP_SERVER));
    call.put("name", whole.path("name").isTextual() ? whole.get("name").asText() : tool.toolName());
    call.set("arguments", whole.has("arguments") ? whole.get("arguments") : arguments);
    call.set("output", whole.hasNonNull("output") ? whole.get("output") : json(content.result()));
    return call.set(
        "error", whole.hasNonNull("error") ? whole.get("error") : json(tool.get(Fact.ERROR)));
  }

  private static ObjectNode command(ObjectNode item, Step tool, Content content) {
    JsonNode arguments = json(content.arguments());
    JsonNode result = json(content.result());
    item.put("type", "command_execution")
        .put(
            "command",
            arguments.isNull()
                ? ""
                : Trees.text(arguments.has("command") ? arguments.get("command") : arguments))
        .put("cwd", arguments.path("cwd").textValue())
        .put(
            "output",
            result.hasNonNull("output") ? Trees.text(result.get("output")) : content.result())
        .put("duration_ms", TimeUnit.NANOSECONDS.toMillis(tool.durationNanos()));
    JsonNode exit =
        (result.has("exit_code") ? result : json(tool.get(Fact.ERROR))).path("exit_code");
    return item.set("exit_code", exit.isInt() ? exit : null);
  }

  private static ObjectNode search(ObjectNode item, Step tool, Content content) {
    String query = json(content.arguments()).findPath("query").textValue();
    item.put("type", "web_search_call").put("status", statusWithoutFailed(tool));
    item.putObject("action").put("type", "search").put("query", query).putNull("queries");
    return item;
  }

  private static ObjectNode withText(ObjectNode item, String list, String type, String text) {
    ArrayNode parts = item.putArray(list);
    if (!text.isEmpty()) {
      parts.addObject().put("type", type).put("text", text);
    }
    return item;
  }

  /** The API's items have no status for a step that was cancelled. */
  private static String status(Step step) {
    return step.outcome() == Outcome.FAILED ? Outcome.FAILED.label() : statusWithoutFailed(step);
  }

  private static String statusWithoutFailed(Step step) {
    return (step.outcome() == Outcome.COMPLETED ? Outcome.COMPLETED : Outcome.INCOMPLETE).label();
  }

  private static JsonNode json(@Nullable String text) {
    return text == null ? Trees.JSON.nullNode() : Trees.parsed(TextNode.valueOf(text));
  }
}
