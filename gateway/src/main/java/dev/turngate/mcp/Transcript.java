package dev.turngate.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import java.util.StringJoiner;

/** A step's content as one text, which a tool returns in pages. */
final class Transcript {
  private final StringJoiner text = new StringJoiner("\n\n");

  /** Unless {@code withHistory} is set, what the call repeats from the one before is left out. */
  static String of(JsonNode content, boolean withHistory) {
    var transcript = new Transcript();
    transcript.add("error", content.path("error"));
    JsonNode changes = content.path("changes");
    boolean isWhole = withHistory || changes.isMissingNode();
    if (isWhole || changes.path("new_instructions").asBoolean()) {
      transcript.add("instructions", content.path("instructions"));
    }
    JsonNode input = content.path("input");
    (isWhole
            ? input.valueStream()
            : changes.path("new_input").valueStream().map(index -> input.get(index.asInt())))
        .forEach(message -> transcript.addMessage("input", message));
    content.path("output").forEach(message -> transcript.addMessage("output", message));
    transcript.add("arguments", content.path("arguments"));
    transcript.add("result", content.path("result"));
    return transcript.text.toString();
  }

  private void addMessage(String side, JsonNode message) {
    for (JsonNode part : message.path("parts")) {
      String heading =
          String.join(
              " ",
              side,
              message.path("role").asText(),
              part.path("type").asText(),
              part.path("name").asText(""));
      add(heading.strip(), Trees.first(part, "content", "arguments", "response"));
    }
  }

  private void add(String heading, JsonNode value) {
    if (value.isTextual()) {
      text.add("[" + heading + "]\n" + value.textValue());
    }
  }
}
