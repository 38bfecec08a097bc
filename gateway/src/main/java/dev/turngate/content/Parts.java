package dev.turngate.content;

import static dev.turngate.content.Trees.first;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.dialect.Json;
import dev.turngate.dialect.Literals;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The pieces of a message, from any provider's or framework's form into the GenAI one. */
final class Parts {
  private static final String[] CALL_WRAPPERS = {
    "tool_call", "toolUse", "functionCall", "function_call", "toolRequest"
  };
  private static final String[] RESPONSE_WRAPPERS = {
    "toolResult", "functionResponse", "function_response", "toolResponse", "tool_call_result"
  };

  private static final Set<String> SERIALIZED_TYPES =
      Set.of("text", "thinking", "tool_use", "tool_result");

  private Parts() {}

  static void add(JsonNode node, ArrayNode parts) {
    if (node.isArray()) {
      node.forEach(each -> add(each, parts));
    } else if (node.isObject()) {
      addObject(node.has("message_content") ? node.get("message_content") : node, parts);
    } else if (!addSerialized(node, parts)) {
      addText("text", node, parts);
    }
  }

  /** Some instrumentations write a provider's parts as the text of a part, in JSON or as a repr. */
  private static boolean addSerialized(JsonNode text, ArrayNode parts) {
    String sent = text.asText();
    int quote = sent.startsWith("[{") ? 2 : sent.startsWith("{") ? 1 : sent.length();
    if (quote >= sent.length() || "'\"".indexOf(sent.charAt(quote)) < 0) {
      return false;
    }
    JsonNode value = Literals.parse(sent);
    boolean isParts =
        (value.isArray() ? value.valueStream() : Stream.of(value))
            .allMatch(
                part ->
                    SERIALIZED_TYPES.contains(part.path("type").asText())
                        && (part.has("text")
                            ? part.size() == 2
                            : !first(part, "thinking", "input", "tool_use_id").isMissingNode()));
    if (isParts) {
      add(value, parts);
    }
    return isParts;
  }

  private static void addObject(JsonNode part, ArrayNode parts) {
    JsonNode document = Trees.first(part.path("document"), "content");
    if (part.has("page_content") || part.has("pageContent") || document.isTextual()) {
      addText(
          "text",
          document.isTextual() ? document : first(part, "page_content", "pageContent"),
          parts);
    } else if (part.has("format") && part.path("parts").isArray()) {
      add(part.get("parts"), parts); // Mastra nests the parts of a message.
    } else if (!first(part, CALL_WRAPPERS).isMissingNode()) {
      addCall(part, parts);
    } else if (!first(part, RESPONSE_WRAPPERS).isMissingNode()) {
      addResponse(first(part, RESPONSE_WRAPPERS), parts);
    } else {
      switch (first(part, "type", "block_type", Literals.CLASS).asText()) {
        case "tool_call",
            "tool-call",
            "tool_use",
            "toolUse",
            "function_call",
            "function",
            "ToolCall" ->
            addCall(part, parts);
        case "tool_call_response",
            "tool-result",
            "tool_result",
            "toolResult",
            "ToolCallResult",
            "function_call_output" ->
            addResponse(part, parts);
        case "reasoning", "thinking" ->
            addText(
                "reasoning",
                first(part, "content", "text", "thinking", "reasoning", "summary"),
                parts);
        default -> addPlain(part, parts);
      }
    }
  }

  private static void addPlain(JsonNode part, ArrayNode parts) {
    boolean saysText = part.path("type").asText("text").contains("text");
    JsonNode text = first(part, "text", "content");
    if (saysText && text.isTextual()) {
      if (!addSerialized(text, parts)) {
        addText(part.path("thought").asBoolean() ? "reasoning" : "text", text, parts);
      }
    } else if (!part.isEmpty()) {
      parts.addObject().put("type", "other").put("content", part.toString());
    }
  }

  private static void addText(String type, JsonNode node, ArrayNode parts) {
    String text = node.isNull() || node.isMissingNode() ? "" : plain(node);
    if (!text.isEmpty()) {
      parts.addObject().put("type", type).put("content", text);
    }
  }

  static void addCall(JsonNode node, ArrayNode parts) {
    JsonNode wrapped = first(node, CALL_WRAPPERS);
    JsonNode call = wrapped.isMissingNode() ? node : wrapped;
    JsonNode function = call.hasNonNull("function") ? call.get("function") : call;
    JsonNode arguments = first(function, "arguments", "args", "input");
    identified("tool_call", call, parts)
        .put("name", Json.text(first(function, "name", "toolName", "tool_name")))
        .put("arguments", arguments.isMissingNode() ? null : Trees.text(arguments));
  }

  static void addResponse(JsonNode part, ArrayNode parts) {
    JsonNode response = first(part, "response", "result", "output", "content", "contents", "parts");
    identified("tool_call_response", part, parts)
        .put("response", response.isMissingNode() ? null : plain(response));
  }

  private static ObjectNode identified(String type, JsonNode node, ArrayNode parts) {
    JsonNode id =
        first(
            node.has("origin") ? node.get("origin") : node,
            "tool_call_id",
            "call_id",
            "toolCallId",
            "toolUseId",
            "tool_use_id",
            "id",
            "ref");
    return parts.addObject().put("type", type).put("id", Json.text(id));
  }

  /** The text in a value that is nothing but text in wrappers; otherwise the value as JSON. */
  static String plain(JsonNode value) {
    if (isTextList(value)) {
      return value.valueStream().map(Parts::plain).collect(Collectors.joining("\n"));
    }
    return Trees.text(isText(value) ? textOf(value) : value);
  }

  /** Whether {@link #plain} takes wrappers off the value. */
  static boolean wrapsText(JsonNode value) {
    return isTextList(value) || isText(value);
  }

  private static boolean isTextList(JsonNode node) {
    return node.isArray() && !node.isEmpty() && node.valueStream().allMatch(Parts::isText);
  }

  private static boolean isText(JsonNode node) {
    return textOf(node).isTextual()
        && (node.size() == 1 ? !node.has("value") : node.path("type").asText().contains("text"));
  }

  private static JsonNode textOf(JsonNode node) {
    return node.has("message_content")
        ? textOf(node.get("message_content"))
        : first(node, "text", "content", "value");
  }
}
