package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;
import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import dev.turngate.otlp.Key;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** OpenInference, the conventions of Arize's instrumentations. */
final class OpenInference implements Dialect {
  private static final Key KIND = Key.of("openinference.span.kind");
  private static final Key NODE = Key.of("graph.node.id");
  private static final Key AGENT_NAME = Key.of("agent.name");
  private static final Key MODEL = Key.of("llm.model_name");
  private static final Key SYSTEM = Key.of("llm.system");
  private static final Key PROVIDER = Key.of("llm.provider");
  private static final Key TOOL_NAME = Key.of("tool.name");
  private static final Key TOOL_CALL_ID = Key.of("tool.id");
  static final UsageKeys USAGE =
      new UsageKeys(
          "llm.token_count.",
          "prompt",
          "completion",
          "prompt_details.cache_read",
          "prompt_details.cache_write",
          "completion_details.reasoning",
          "total");

  @Override
  public void read(Reading span) {
    String kind = kind(span);
    if (kind == null) {
      return;
    }
    span.type(type(kind, span));
    if (span.is(SpanType.TOOL)) {
      span.read(Fact.TOOL_NAME, TOOL_NAME, GenAi.TOOL_NAME);
      span.read(Fact.TOOL_CALL_ID, TOOL_CALL_ID);
    } else if (span.isStep()) {
      span.read(Fact.MODEL, MODEL);
      span.read(Fact.PROVIDER, PROVIDER, SYSTEM);
      span.usage(USAGE.read(span));
    }
    if (span.is(SpanType.AGENT)) {
      span.read(Fact.AGENT_NAME, AGENT_NAME, GenAi.AGENT_NAME, NODE);
    }
    span.nameAfterSpan();
    if (span.is(SpanType.AGENT) || span.span().parentId() == 0) {
      span.metadata(span.json(LangChain.METADATA));
    }
  }

  /** A normaliser may have added a GenAI operation, so where there is a kind, that decides. */
  private static SpanType type(String kind, Reading span) {
    if (kind.equals("LLM") || kind.equals("TOOL")) {
      return kind.equals("LLM") ? SpanType.GENERATION : SpanType.TOOL;
    }
    boolean agent = kind.equals("AGENT");
    if (isFrom(span, "langchain")) {
      return LangChain.typeOfChain(span, agent);
    }
    // The Agents SDK's trace is marked as an agent too, but is only their wrapper.
    boolean wrapper =
        isFrom(span, "openai_agents")
            && !span.attributes().has(NODE)
            && !span.attributes().has(SYSTEM);
    return agent && !wrapper ? SpanType.AGENT : SpanType.OTHER;
  }

  static @Nullable String kind(Reading span) {
    String kind = span.text(KIND);
    return kind == null ? null : kind.toUpperCase(Locale.ROOT);
  }

  /** Whether the instrumentation of this library, for Python or JavaScript, wrote the span. */
  static boolean isFrom(Reading span, String library) {
    return span.attributes().has(KIND)
        && span.span().scopeName().replace('-', '_').contains(library);
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("llm.input_messages."),
        input("input.value"),
        output("llm.output_messages."),
        output("retrieval.documents."),
        output("output.value"),
        copy("llm.prompts"),
        copy("llm.prompt_template."),
        copy("tool.parameters"),
        copy("embedding.embeddings."));
  }
}
