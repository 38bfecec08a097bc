package dev.turngate.content;

import static dev.turngate.content.Trees.first;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.dialect.Literals;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the conversation in a request, a response or a list of messages, and writes it as GenAI
 * messages: a role and parts. The forms are told by their members, so one reader serves all
 * dialects.
 */
public final class Messages {
  private static final Map<String, String> ROLES =
      Map.of(
          "system",
          "system",
          "developer",
          "system",
          "user",
          "user",
          "human",
          "user",
          "assistant",
          "assistant",
          "ai",
          "assistant",
          "tool-call",
          "assistant",
          "model",
          "assistant",
          "tool",
          "tool");

  /** Members under which a request or response has its messages. */
  private static final String[] HOLDERS = {
    "messages",
    "contents",
    "generations",
    "choices",
    "message",
    "candidates",
    "replies",
    "output",
    "input",
    "prompt"
  };

  private static final int MAX_NESTING = 3;

  private final ArrayNode messages = JsonNodeFactory.instance.arrayNode();
  private final String defaultRole;

  /** The parts of the last message, while it is made of pieces that had no message around them. */
  private @Nullable ArrayNode loose;

  /** How many strings the value is inside. */
  private final int depth;

  /** Whether anything so far had the form of a message. */
  private boolean hasMessage;

  private Messages(String defaultRole, int depth) {
    this.depth = depth;
    this.defaultRole = defaultRole;
  }

  /** {@code role} is who speaks where the value does not say. */
  public static ArrayNode of(JsonNode value, String role) {
    var reader = new Messages(role, 0);
    reader.read(value);
    reader.messages.removeIf(message -> message.path("parts").isEmpty());
    for (JsonNode message : reader.messages) {
      // Several providers have the user hand a tool's result back.
      if (countWith(message.path("parts"), "response") == message.path("parts").size()) {
        ((ObjectNode) message).put("role", "tool");
      }
    }
    return reader.messages;
  }

  /** Returns whether the text is a serialized object that holds messages, and reads them if so. */
  private boolean readSerialized(String text) {
    JsonNode value = depth < MAX_NESTING ? Literals.parse(text) : NullNode.getInstance();
    if (!value.isContainerNode()) {
      return false;
    }
    var inner = new Messages(defaultRole, depth + 1);
    inner.read(value);
    boolean holdsMessages =
        inner.hasMessage
            && inner.messages.findValuesAsText("type").stream()
                .anyMatch(type -> !type.equals("other"));
    if (holdsMessages) {
      messages.addAll(inner.messages);
      hasMessage = true;
      loose = null;
    }
    return holdsMessages;
  }

  private void read(JsonNode node) {
    if (node.isTextual() && readSerialized(node.textValue())) {
      return;
    }
    if (node.isArray() && node.size() == 2 && ROLES.containsKey(node.get(0).asText())) {
      Parts.add(node.get(1), open(ROLES.getOrDefault(node.get(0).asText(), defaultRole)));
    } else if (node.isArray()) {
      node.forEach(this::read);
    } else if (node.has("lc") && node.has("kwargs")) { // LangChain, with the class last in `id`.
      String name =
          node.path("id").path(node.path("id").size() - 1).asText().toLowerCase(Locale.ROOT);
      int end = name.indexOf("message");
      message(
          node.get("kwargs"),
          ROLES.getOrDefault(end < 0 ? name : name.substring(0, end), defaultRole));
    } else if (roleOf(node) != null) {
      message(node, String.valueOf(roleOf(node)));
    } else if (node.has("source")
        && node.has("content")
        && node.path("type").asText().endsWith("Message")) {
      message(
          node,
          node.get("source").asText().equals("user")
              ? "user"
              : defaultRole); // AutoGen names the speaker.
    } else if (!Wrappers.ofMessage(node).isMissingNode()) {
      read(Wrappers.ofMessage(node));
    } else if (!node.isNull() && !readHolder(node)) {
      addLoose(node);
    }
  }

  /** The Responses API lists calls and their results between messages. */
  private void addLoose(JsonNode node) {
    ArrayNode parts = JsonNodeFactory.instance.arrayNode();
    Parts.add(node, parts);
    JsonNode part = parts.path(0);
    String role = part.has("arguments") ? "assistant" : part.has("response") ? "tool" : defaultRole;
    if (loose == null || !messages.path(messages.size() - 1).path("role").asText().equals(role)) {
      loose = open(role);
    }
    loose.addAll(parts);
  }

  private static @Nullable String roleOf(JsonNode node) {
    if (node.has("message")) {
      return null;
    }
    // Langfuse gives a tool's name as its role.
    return node.path("role").isTextual()
        ? ROLES.getOrDefault(node.get("role").textValue().toLowerCase(Locale.ROOT), "tool")
        : ROLES.get(node.path("type").asText());
  }

  private boolean readHolder(JsonNode node) {
    JsonNode held = first(node, HOLDERS);
    JsonNode content = node.path("content");
    if (node.has("toolCallId")
        || node.has("toolUseId")
        || node.has("call_id")
        || node.has("name")) {
      return false; // A tool call, whose `input` is its arguments.
    } else if (!held.isMissingNode()) {
      Parts.add(first(node, "system", "instructions"), open("system"));
      JsonNode system = first(node.path("config"), "systemInstruction", "system_instruction");
      Parts.add(system.has("parts") ? system.get("parts") : system, open("system"));
      read(held);
    } else if (roleOf(content) != null) {
      read(content);
    } else if (!node.has("type")
        && (content.isContainerNode()
            || !first(node, "parts", "tool_calls", "toolCalls", "finishReason").isMissingNode())) {
      message(node, defaultRole);
    } else {
      return false;
    }
    return true;
  }

  private void message(JsonNode message, String role) {
    if (role.equals("tool") && message.path("content").has("function")) {
      return; // Langfuse lists the tools on offer as if they were messages.
    }
    hasMessage = true;
    ArrayNode parts = open(role);
    Parts.add(
        first(message, "parts", "content", "contents", "blocks", "text", "object", "page_content"),
        parts);
    if (role.equals("tool") && countWith(parts, "response") == 0) {
      parts.removeAll();
      Parts.addResponse(message, parts);
    }
    if (countWith(parts, "arguments") == 0) {
      Trees.parsed(first(message, "tool_calls", "toolCalls"))
          .forEach(call -> Parts.addCall(call, parts));
      if (message.hasNonNull("function_call")) {
        Parts.addCall(message, parts);
      }
    }
  }

  private ArrayNode open(String role) {
    loose = null;
    return messages.addObject().put("role", role).putArray("parts");
  }

  private static int countWith(JsonNode parts, String member) {
    int count = 0;
    for (int i = 0; i < parts.size(); i++) {
      count += parts.get(i).has(member) ? 1 : 0;
    }
    return count;
  }
}
