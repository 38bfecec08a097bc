package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;
import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.inputEvent;
import static dev.turngate.dialect.Place.instructions;
import static dev.turngate.dialect.Place.output;
import static dev.turngate.dialect.Place.outputEvent;

import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import java.util.List;

/** Claude Code and the Claude Agent SDK. A subagent has no span; its calls carry its id. */
final class ClaudeCode implements Dialect {
  private static final String PREFIX = "claude_code.";
  private static final Key AGENT_ID = Key.of("agent_id");
  private static final Key SUBAGENT_TYPE = Key.of("subagent_type");
  private static final Key MODEL = Key.of("model");
  private static final Key INPUT = Key.of("input_tokens");
  private static final Key OUTPUT = Key.of("output_tokens");
  private static final Key CACHE_READ = Key.of("cache_read_tokens");
  private static final Key CACHE_WRITE = Key.of("cache_creation_tokens");
  private static final Key TOOL_NAME = Key.of("tool_name");
  private static final Key TOOL_CALL_ID = Key.of("tool_use_id");
  private static final Key SUCCESS = Key.of("success");
  private static final Key ERROR = Key.of("error");

  @Override
  public void read(Reading span) {
    if (!span.name().startsWith(PREFIX)) {
      return;
    }
    switch (span.name().substring(PREFIX.length())) {
      case "interaction" -> span.type(SpanType.AGENT);
      case "llm_request" -> readModelCall(span);
      case "tool" -> readTool(span);
      case "tool.execution" -> span.type(SpanType.TOOL); // The same call, with its outcome.
      default -> span.type(SpanType.OTHER);
    }
    if ("false".equals(span.text(SUCCESS))) {
      span.fail(span.text(ERROR));
    }
  }

  private static void readModelCall(Reading span) {
    span.type(SpanType.GENERATION);
    span.read(Fact.RUN, AGENT_ID);
    span.read(Fact.MODEL, MODEL);
    Attributes all = span.attributes();
    long read = all.count(CACHE_READ);
    long written = all.count(CACHE_WRITE);
    long input = Usage.add(all.count(INPUT), Usage.add(read, written));
    span.usage(Usage.of(input, all.count(OUTPUT), read, written, Usage.UNKNOWN));
  }

  private static void readTool(Reading span) {
    span.type(SpanType.TOOL);
    span.read(Fact.RUN, AGENT_ID);
    span.read(Fact.TOOL_NAME, TOOL_NAME);
    span.read(Fact.TOOL_CALL_ID, TOOL_CALL_ID);
    span.read(Fact.AGENT_NAME, SUBAGENT_TYPE);
    Mcp.readPrefixedName(span, span.get(Fact.TOOL_NAME));
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("user_prompt"),
        input("tool_input"),
        input("full_command"),
        input("file_path"),
        inputEvent("claude_code.user_prompt", "user"),
        inputEvent("user_prompt", "user"),
        output("response.model_output"),
        outputEvent("claude_code.assistant_response"),
        outputEvent("assistant_response"),
        outputEvent("tool.output"),
        inputEvent("tool_result", "tool"),
        instructions("system_prompt_preview"),
        copy("new_context"));
  }
}
