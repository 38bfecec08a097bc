package dev.turngate.dialect;

import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.inputEvent;
import static dev.turngate.dialect.Place.instructions;
import static dev.turngate.dialect.Place.output;
import static dev.turngate.dialect.Place.outputEvent;

import dev.turngate.otlp.Key;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** OpenTelemetry's GenAI conventions, old and new. They fill in what other dialects left open. */
final class GenAi implements Dialect {
  static final Key TOOL_NAME = Key.of("gen_ai.tool.name");
  static final Key TOOL_ARGUMENTS = Key.of("gen_ai.tool.call.arguments");

  static final Key OPERATION = Key.of("gen_ai.operation.name");
  private static final Key AGENT_ID = Key.of("gen_ai.agent.id");
  static final Key AGENT_NAME = Key.of("gen_ai.agent.name");
  static final Key REQUEST_MODEL = Key.of("gen_ai.request.model");
  static final Key RESPONSE_MODEL = Key.of("gen_ai.response.model");
  static final Key RESPONSE_ID = Key.of("gen_ai.response.id");
  private static final Key PROVIDER = Key.of("gen_ai.provider.name");
  private static final Key OLD_PROVIDER = Key.of("gen_ai.system");
  private static final Key TOOL_TYPE = Key.of("gen_ai.tool.type");
  private static final Key TOOL_CALL_ID = Key.of("gen_ai.tool.call.id");

  private static final UsageKeys USAGE = UsageKeys.standard("gen_ai.usage.");

  /** Some SDKs give these ids to every agent. */
  private static final Set<String> PLACEHOLDERS = Set.of("agent", "default", "unknown");

  /** Tools that a provider runs, whose name is their type. */
  private static final Set<String> BUILT_IN =
      Set.of("command_execution", "web_search_call", "computer_use_call");

  @Override
  public void read(Reading span) {
    span.type(type(span));
    if (span.is(SpanType.TOOL)) {
      readTool(span);
    } else if (span.isStep()) {
      span.read(Fact.MODEL, REQUEST_MODEL, RESPONSE_MODEL);
      span.usage(usage(span));
      if (span.is(SpanType.AGENT)) {
        readAgent(span);
      } else {
        span.read(Fact.PROVIDER, PROVIDER, OLD_PROVIDER);
        span.read(Fact.RESPONSE_ID, RESPONSE_ID);
      }
    }
  }

  static @Nullable SpanType type(Reading span) {
    String operation = span.text(OPERATION);
    if (operation == null) {
      // The first conventions had no operation: a model with usage is a call to it.
      return span.attributes().has(REQUEST_MODEL) && usage(span).output() > 0
          ? SpanType.GENERATION
          : null;
    }
    return switch (operation) {
      case "invoke_agent" -> SpanType.AGENT;
      case "chat", "generate_content", "text_completion" -> SpanType.GENERATION;
      case "execute_tool" -> SpanType.TOOL;
      default -> null;
    };
  }

  static @Nullable String provider(Reading span) {
    String provider = span.text(PROVIDER);
    return provider == null ? span.text(OLD_PROVIDER) : provider;
  }

  static Usage usage(Reading span) {
    return USAGE.read(span);
  }

  /** What follows the operation in a span named "operation subject". */
  static @Nullable String nameAfter(String operation, Reading span) {
    String name = span.span().name();
    return name.startsWith(operation) && name.startsWith(" ", operation.length())
        ? name.substring(operation.length() + 1)
        : null;
  }

  private static void readAgent(Reading span) {
    String id = span.text(AGENT_ID);
    if (id != null && !PLACEHOLDERS.contains(id)) {
      span.set(Fact.AGENT_ID, id);
    }
    span.read(Fact.AGENT_NAME, AGENT_NAME);
    String titled = nameAfter("invoke_agent", span);
    if (titled != null && !titled.equals(span.get(Fact.MODEL))) {
      span.set(Fact.AGENT_NAME, titled);
    }
  }

  private static void readTool(Reading span) {
    span.read(Fact.TOOL_NAME, TOOL_NAME);
    if (span.get(Fact.TOOL_NAME) == null) {
      span.set(Fact.TOOL_NAME, nameAfter("execute_tool", span));
    }
    span.read(Fact.TOOL_CALL_ID, TOOL_CALL_ID);
    span.set(Fact.TOOL_TYPE, toolType(span));
  }

  private static @Nullable String toolType(Reading span) {
    String name = span.get(Fact.TOOL_NAME);
    String sent = span.text(TOOL_TYPE);
    if (sent != null && sent.toLowerCase(Locale.ROOT).contains("mcp")) {
      return Fact.MCP_CALL;
    }
    if (name != null && BUILT_IN.contains(name) && !"function".equals(sent)) {
      return name;
    }
    // Some SDKs send the name of a class, which is no type.
    return sent != null && Character.isLowerCase(sent.charAt(0)) ? sent : null;
  }

  @Override
  public List<Place> content() {
    return List.of(
        instructions("gen_ai.system_instructions"),
        input("gen_ai.tool.call.arguments"),
        input("gen_ai.input.messages"),
        input("gen_ai.retrieval.query.text"),
        input("gen_ai.prompt"),
        input("gen_ai.prompt."),
        inputEvent("gen_ai.system.message", "system"),
        inputEvent("gen_ai.user.message", "user"),
        inputEvent("gen_ai.assistant.message", "assistant"),
        inputEvent("gen_ai.tool.message", "tool"),
        inputEvent("gen_ai.content.prompt", "user"),
        output("gen_ai.tool.call.result"),
        output("gen_ai.output.messages"),
        output("gen_ai.retrieval.documents"),
        output("gen_ai.completion"),
        output("gen_ai.completion."),
        outputEvent("gen_ai.choice"),
        outputEvent("gen_ai.content.completion"));
  }
}
