package dev.turngate.normalize;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Key;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Makes a span's kind agree with its type, in each vocabulary that a provider may read. */
final class Kinds {
  static final Key OPERATION = Key.of("gen_ai.operation.name");
  static final Vocabulary OPEN_INFERENCE =
      new Vocabulary("openinference.span.kind", "AGENT", "LLM", "TOOL", "CHAIN");
  static final Vocabulary LANGFUSE =
      new Vocabulary("langfuse.observation.type", "agent", "generation", "tool", "span");
  static final Vocabulary LANGSMITH =
      new Vocabulary("langsmith.span.kind", "chain", "llm", "tool", "chain");
  private static final Vocabulary GEN_AI =
      new Vocabulary(
          OPERATION.toString(),
          "invoke_agent",
          "chat text_completion generate_content",
          "execute_tool",
          "");

  private static final List<Vocabulary> OTHERS =
      List.of(
          OPEN_INFERENCE,
          LANGFUSE,
          LANGSMITH,
          new Vocabulary(
              "mlflow.spanType", "\"AGENT\"", "\"CHAT_MODEL\" \"LLM\"", "\"TOOL\"", "\"CHAIN\""),
          new Vocabulary("traceloop.span.kind", "agent", "", "tool", "task"));

  /** Some provider takes each of these operations for a step too. */
  private static final Set<String> STEP_OPERATIONS =
      Set.of(
          "create_agent",
          "completion",
          "generate",
          "response",
          "llm_call",
          "tool_call",
          "agent_call");

  /** From any of these, some provider guesses that a span without a kind is a step. */
  private static final Key[] SUGGESTIVE =
      Key.all(
          "",
          "gen_ai.request.model",
          "gen_ai.response.model",
          "llm.model_name",
          "llm.response.model",
          "model",
          "ai.model.id",
          "ai.operationId",
          "langfuse.observation.model.name",
          "gen_ai.tool.name",
          "gen_ai.tool.call.id",
          "gen_ai.input.messages",
          "gen_ai.output.messages",
          "span.type",
          "lmnr.span.type",
          "genkit:metadata:subtype",
          "lk.retry_count",
          "lk.generation_id",
          "lk.agent_name",
          "lk.function_tool.name");

  /** These attributes name what a span does, in some SDK's words. */
  private static final Key[] ACTIVITIES =
      Key.all(
          "",
          OPERATION.toString(),
          "openinference.span.kind",
          "langfuse.observation.type",
          "langsmith.span.kind",
          "mlflow.spanType",
          "llm.request.type",
          "ai.operationId",
          "genkit:metadata:subtype");

  private static final Pattern EMBEDDING =
      Pattern.compile("(?i)\"?a?embed(dings?|der)?\"?|ai\\.embed(Many)?\\.doEmbed");
  private static final List<String> OTHER_MODELS =
      List.of("rerank", "speech", "transcri", "audio", "image", "moderation");
  private static final Set<String> RETRIEVALS = Set.of("retrieval", "retrieve");

  /**
   * One attribute's values for an agent, a generation, a tool and anything else. Where there are
   * several, the first is written.
   */
  record Vocabulary(Key key, Map<SpanType, List<String>> values) {
    Vocabulary(String key, String agent, String generation, String tool, String other) {
      this(
          Key.of(key),
          new EnumMap<>(
              Map.of(
                  SpanType.AGENT,
                  words(agent),
                  SpanType.GENERATION,
                  words(generation),
                  SpanType.TOOL,
                  words(tool),
                  SpanType.OTHER,
                  words(other))));
    }

    private static List<String> words(String values) {
      return Splitter.on(' ').omitEmptyStrings().splitToList(values);
    }

    private List<String> of(SpanType type) {
      return Objects.requireNonNull(values.get(type));
    }

    /**
     * Replaces a value that says something else. A span without a type may keep any kind that is no
     * step's.
     */
    void correct(SpanEdit span, SpanType type) {
      String sent = span.sent().text(key);
      if (sent != null && !of(type).contains(sent) && (type != SpanType.OTHER || namesStep(sent))) {
        span.moveAside(key);
        add(span, type);
      }
    }

    private boolean namesStep(String value) {
      return of(SpanType.AGENT).contains(value)
          || of(SpanType.GENERATION).contains(value)
          || of(SpanType.TOOL).contains(value);
    }

    void add(SpanEdit span, SpanType type) {
      span.add(key, of(type).isEmpty() ? null : of(type).get(0));
    }
  }

  private Kinds() {}

  /**
   * Whether an untyped span calls a model for something other than a generation, such as embeddings
   * or speech.
   */
  static boolean callsOtherModel(SpanEdit span) {
    return does(span, Kinds::namesOtherModel);
  }

  private static boolean isEmbedding(String activity) {
    return EMBEDDING.matcher(activity).matches();
  }

  private static boolean namesOtherModel(String activity) {
    if (activity.length() > 50) {
      return false;
    }
    String name = activity.toLowerCase(Locale.ROOT);
    return Iterables.any(OTHER_MODELS, name::contains)
        || (name.contains("embed") && isEmbedding(name));
  }

  private static boolean does(SpanEdit span, Predicate<String> activity) {
    for (Key key : ACTIVITIES) {
      String text = span.sent().text(key);
      if (text != null && activity.test(text)) {
        return true;
      }
    }
    return false;
  }

  static void apply(SpanEdit span, SpanType type, boolean callsOtherModel) {
    if (callsOtherModel && does(span, Kinds::isEmbedding)) {
      span.set(OPERATION, "embeddings");
      span.correct(OPEN_INFERENCE.key(), "EMBEDDING");
      return;
    }
    GEN_AI.correct(span, type);
    GEN_AI.add(span, type);
    for (Vocabulary vocabulary : OTHERS) {
      vocabulary.correct(span, type);
    }
    String operation = type == SpanType.OTHER ? span.sent().text(OPERATION) : null;
    if (operation != null && STEP_OPERATIONS.contains(operation)) {
      span.moveAside(OPERATION);
    }
    // Phoenix, Langfuse and MLflow all read OpenInference's kind before they guess.
    if (type == SpanType.OTHER && (operation != null || isSuggestive(span))) {
      span.add(
          OPEN_INFERENCE.key(),
          operation != null && RETRIEVALS.contains(operation) ? "RETRIEVER" : "CHAIN");
    }
  }

  private static boolean isSuggestive(SpanEdit span) {
    for (Key key : SUGGESTIVE) {
      if (span.sent().has(key)) {
        return true;
      }
    }
    return false;
  }
}
