package dev.turngate.content;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.turngate.dialect.Literals;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Takes off what frameworks put around a message, or around a tool's arguments or result. */
final class Wrappers {
  /** Members that hold what an agent or a retriever was asked, or what it gave. */
  private static final Set<String> SUBJECTS =
      Set.of("inputs", "outputs", "input_args", "question", "task", "query", "answer", "documents");

  /** Frameworks put these members beside it. A value with any other is shown whole. */
  private static final Set<String> BOOKKEEPING =
      Set.of(
          "tags",
          "metadata",
          "kwargs",
          "count",
          "history",
          "trajectory",
          "termination_reason",
          "stream",
          "reset",
          "max_steps",
          "top_k");

  private static final Set<String> CALL_MEMBERS =
      Set.of("args", "kwargs", "sanitize_inputs_outputs");

  private static final Set<String> LANGWATCH_TYPES =
      Set.of("text", "json", "chat_messages", "raw", "list");

  /**
   * CrewAI and smolagents put these words around a task, and Claude Code marks a subagent's notice.
   */
  private static final Pattern AROUND_TASK =
      Pattern.compile(
          "(?s)\\A\\s*(Current Task: |New task:\\n|<task-notification>.*)|\\n{1,4}This is the expected criteria for your final answer.*");

  private Wrappers() {}

  /**
   * Returns what the value holds for a reader. That is null for a framework's own state, and
   * missing if it is no wrapper.
   */
  static JsonNode ofMessage(JsonNode node) {
    if ((node.has("init_state") && node.has("start_event"))
        || (node.path("agent").has("backstory") && node.has("context"))) {
      return NullNode.getInstance();
    } else if (isCrewTask(node)) {
      return node.path("raw");
    } else if (isLangWatch(node)) {
      return node.get("value");
    } else if (node.has(Literals.CLASS) && !node.has("type")) {
      return Trees.first(node, "result", "response");
    }
    JsonNode subject = MissingNode.getInstance();
    for (Map.Entry<String, JsonNode> member : node.properties()) {
      if (!member.getValue().isNull() && !BOOKKEEPING.contains(member.getKey())) {
        if (!subject.isMissingNode() || !SUBJECTS.contains(member.getKey())) {
          return MissingNode.getInstance();
        }
        subject = member.getValue();
      }
    }
    return subject;
  }

  /** CrewAI has a task's text only in the task's output. */
  static JsonNode taskIn(JsonNode output) {
    return isCrewTask(output) ? output.path("description") : MissingNode.getInstance();
  }

  static String question(String text) {
    return AROUND_TASK.matcher(text).replaceAll("");
  }

  /** Returns a tool's arguments or result as text. */
  static String ofTool(JsonNode sent) {
    JsonNode value = Trees.parsed(sent);
    if (value.asText().startsWith("content=") && value.asText().contains(" tool_call_id=")) {
      JsonNode printed = Literals.parse(value.asText());
      value = printed.isMissingNode() ? value : printed;
    }
    JsonNode inner = value.has("output") ? value.get("output") : value;
    JsonNode message =
        inner.has("lc") ? inner.path("kwargs") : inner.has("data") ? inner.path("data") : inner;
    if (message.has("tool_call_id") && message.has("content")) {
      return Parts.plain(message.get("content"));
    }
    JsonNode held = heldByCall(value);
    if (!held.isMissingNode()) {
      return Trees.text(held);
    }
    return value.isTextual() || Parts.wrapsText(value) ? Parts.plain(value) : Trees.text(sent);
  }

  private static JsonNode heldByCall(JsonNode value) {
    if (value.has("input_str") && value.has("tags")) {
      return Trees.first(value, "inputs", "input_str");
    } else if (value.has("raw_output") && value.has("tool_name")) {
      return value.get("raw_output");
    } else if (isLangWatch(value)) {
      return value.get("value");
    }
    boolean onlyKeywords =
        !value.path("args").isValueNode()
            && value.path("args").isEmpty()
            && value.propertyStream().allMatch(member -> CALL_MEMBERS.contains(member.getKey()));
    return onlyKeywords ? value.path("kwargs") : MissingNode.getInstance();
  }

  private static boolean isCrewTask(JsonNode node) {
    return node.has("expected_output") && node.has("raw");
  }

  private static boolean isLangWatch(JsonNode node) {
    return node.size() == 2
        && node.has("value")
        && LANGWATCH_TYPES.contains(node.path("type").asText());
  }
}
