package dev.turngate.normalize;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Leaves usage and cost only where a provider should count them. Providers sum whatever they find,
 * and Langfuse counts a key that it does not know on top of the others.
 */
final class UsageAttributes {
  static final Key LANGFUSE = Key.of("langfuse.observation.usage_details");
  static final Key MLFLOW = Key.of("mlflow.chat.tokenUsage");
  private static final Key LANGSMITH = Key.of("langsmith.metadata.usage_metadata");
  private static final Key GENKIT_OUTPUT = Key.of("genkit:output");
  private static final Key COST = Key.of("gen_ai.usage.cost");
  private static final Key TOTAL = Key.of("gen_ai.usage.total_tokens");

  private static final Key[] COSTS =
      Key.all(
          "",
          "gen_ai.usage.cost",
          "llm.cost.total",
          "langfuse.observation.cost_details",
          "mlflow.llm.cost");

  /** Providers read every number under these. */
  private static final Key[] SUMMED = Key.all("", "gen_ai.usage.", "llm.token_count.");

  /** They read only a few keys under these, which a model call may keep. */
  private static final Key[] SAMPLED = Key.all("", "ai.usage.", "llm.usage.");

  /** One count under its standard name, and the others that providers take for the same. */
  private record Count(Key standard, ToLongFunction<Usage> of, List<String> synonyms) {
    Count(String standard, ToLongFunction<Usage> of, String... synonyms) {
      this(Key.of("gen_ai.usage." + standard), of, List.of(synonyms));
    }
  }

  private static final List<Count> COUNTS =
      List.of(
          new Count(
              "input_tokens", Usage::input, "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
          new Count(
              "output_tokens",
              Usage::output,
              "gen_ai.usage.completion_tokens",
              "llm.token_count.completion"),
          new Count(
              "cache_read.input_tokens",
              Usage::cacheRead,
              "gen_ai.usage.cache_read_input_tokens",
              "llm.token_count.prompt_details.cache_read"),
          new Count(
              "cache_creation.input_tokens",
              Usage::cacheWrite,
              "gen_ai.usage.cache_creation_input_tokens",
              "llm.token_count.prompt_details.cache_write"),
          new Count(
              "reasoning.output_tokens",
              Usage::reasoning,
              "llm.token_count.completion_details.reasoning"));

  private static final Map<String, ToLongFunction<Usage>> MEANINGS =
      new HashMap<>(Map.of(TOTAL.toString(), Usage::total, "llm.token_count.total", Usage::total));

  static {
    for (Count count : COUNTS) {
      MEANINGS.put(count.standard().toString(), count.of());
      count.synonyms().forEach(name -> MEANINGS.put(name, count.of()));
    }
  }

  private UsageAttributes() {}

  /** Gives a model call the usage that counts on it. */
  static void put(SpanEdit span, Usage usage) {
    for (Key prefix : SUMMED) {
      span.sent().forEachNamed(prefix, (name, value) -> check(span, name, value, usage));
    }
    for (Count count : COUNTS) {
      span.add(count.standard(), count.of().applyAsLong(usage));
    }
    checkObject(
        span,
        LANGFUSE,
        usage,
        buckets ->
            buckets.has("total")
                ? buckets.get("total").asLong()
                : buckets.valueStream().mapToLong(JsonNode::asLong).sum());
    for (Key key : List.of(MLFLOW, LANGSMITH)) {
      checkObject(
          span,
          key,
          usage,
          counts -> counts.path("input_tokens").asLong() + counts.path("output_tokens").asLong());
    }
    if (!usage.isKnown()) {
      moveAsideUnder(span, SAMPLED);
    }
  }

  private static void check(SpanEdit span, String name, Value value, Usage usage) {
    ToLongFunction<Usage> meaning = MEANINGS.get(name);
    if (meaning != null) {
      if (!value.isInteger() || value.count() != Math.max(0, meaning.applyAsLong(usage))) {
        span.moveAside(name);
        span.add(Key.of(name), meaning.applyAsLong(usage));
      }
    } else if (usage.isKnown() && isOfMedia(name)) {
      // With a total, Langfuse does not add the bucket to it.
      if (span.sent().count(TOTAL) != usage.total()) {
        span.moveAside(TOTAL);
        span.add(TOTAL, usage.total());
      }
    } else if (value.count() > 0 && !name.equals(COST.toString())) {
      span.moveAside(name);
    }
  }

  private static void checkObject(
      SpanEdit span, Key key, Usage usage, ToLongFunction<JsonNode> total) {
    String json = span.sent().text(key);
    if (json != null && total.applyAsLong(Trees.parsed(TextNode.valueOf(json))) != usage.known()) {
      span.moveAside(key);
    }
  }

  /** Whether the span counts audio or pictures apart, which providers price differently. */
  static boolean countsMedia(SpanEdit span) {
    var names = new ArrayList<String>();
    for (Key prefix : SUMMED) {
      span.sent().forEachNamed(prefix, (name, value) -> names.add(value.count() > 0 ? name : ""));
    }
    return names.stream().anyMatch(UsageAttributes::isOfMedia);
  }

  private static boolean isOfMedia(String name) {
    return name.contains("audio") || name.contains("image") || name.contains("video");
  }

  /**
   * Takes the usage off a span that is no model call. Even zeroes go, since MLflow then ignores the
   * spans below.
   */
  static void clear(SpanEdit span) {
    moveAsideUnder(span, SUMMED);
    moveAsideUnder(span, SAMPLED);
    span.moveAside(LANGFUSE);
    span.moveAside(MLFLOW);
    span.moveAside(LANGSMITH);
    if (span.sent().has(GENKIT_OUTPUT)) {
      span.add(
          LANGFUSE,
          "{}"); // Without this, Langfuse reads the usage that a wrapper's output repeats.
    }
  }

  private static void moveAsideUnder(SpanEdit span, Key[] prefixes) {
    for (Key prefix : prefixes) {
      span.sent()
          .forEachNamed(
              prefix,
              (name, value) -> {
                if (!name.equals(COST.toString())) {
                  span.moveAside(name);
                }
              });
    }
  }

  /**
   * A model call keeps the cost that it reports. Any other span does so only if none below it
   * reports one.
   */
  static void putCost(SpanEdit span, Facts facts) {
    if (facts.reportedCost() >= 0) {
      span.add(COST, facts.reportedCost() / 1e9);
    } else if (facts.type() != SpanType.GENERATION) {
      for (Key key : COSTS) {
        span.moveAside(key);
      }
    }
  }
}
