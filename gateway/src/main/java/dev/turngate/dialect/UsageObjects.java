package dev.turngate.dialect;

import static dev.turngate.dialect.Json.count;

import com.fasterxml.jackson.databind.JsonNode;

/** Reads the usage objects that providers and frameworks write as JSON. */
public final class UsageObjects {
  private UsageObjects() {}

  /** Reads the form of OpenAI, Anthropic, LangChain and those who follow them. */
  public static Usage standard(JsonNode usage) {
    JsonNode inputs = usage.path("input_token_details");
    Usage sent =
        Usage.of(
            count(usage, "input_tokens", "prompt_tokens"),
            count(usage, "output_tokens", "completion_tokens"),
            Math.max(
                named(inputs, "cache_read"),
                count(
                    usage,
                    "input_tokens_details/cached_tokens",
                    "prompt_tokens_details/cached_tokens",
                    "details/input_tokens_details/cached_tokens",
                    "cache_read_input_tokens",
                    "cached_input_tokens",
                    "cache_read_tokens")),
            Math.max(
                cacheWrites(inputs),
                count(
                    usage,
                    "cache_creation_input_tokens",
                    "cache_write_input_tokens",
                    "cache_write_tokens",
                    "prompt_tokens_details/cache_creation_tokens",
                    "prompt_tokens_details/cache_write_tokens",
                    "input_tokens_details/cache_write_tokens")),
            Math.max(
                named(usage.path("output_token_details"), "reasoning"),
                count(
                    usage,
                    "output_tokens_details/reasoning_tokens",
                    "completion_tokens_details/reasoning_tokens",
                    "details/output_tokens_details/reasoning_tokens",
                    "reasoning_tokens")));
    long total = count(usage, "total_tokens");
    // Anthropic's own object has no total. Those who copy its names add one, and the cache too.
    boolean anthropic =
        total < 0
            && (usage.has("cache_read_input_tokens") || usage.has("cache_creation_input_tokens"));
    return anthropic ? sent.withCacheAdded() : sent.reconciled(total);
  }

  /** Reads Gemini's {@code usageMetadata}, in which thinking is not part of the answer. */
  static Usage gemini(JsonNode usage) {
    long input =
        Usage.add(
            count(usage, "promptTokenCount", "prompt_token_count"),
            count(usage, "toolUsePromptTokenCount", "tool_use_prompt_token_count"));
    long answer = count(usage, "candidatesTokenCount", "candidates_token_count");
    long thoughts = count(usage, "thoughtsTokenCount", "thoughts_token_count");
    // Behind an adapter for another provider's models, the answer's count has them already.
    boolean included = input + answer == count(usage, "totalTokenCount", "total_token_count");
    return Usage.of(
        input,
        included ? answer : Usage.add(answer, thoughts),
        count(usage, "cachedContentTokenCount", "cached_content_token_count"),
        Usage.UNKNOWN,
        thoughts);
  }

  /** LangChain gives Anthropic's cache writes by their lifetime, and then zero as their sum. */
  static long cacheWrites(JsonNode details) {
    return Math.max(
        Math.max(named(details, "cache_creation"), named(details, "cache_write")),
        Usage.add(named(details, "ephemeral_5m"), named(details, "ephemeral_1h")));
  }

  /** Returns the greatest count whose name has this part. A service tier changes the rest of it. */
  static long named(JsonNode details, String part) {
    long greatest = Usage.UNKNOWN;
    for (var detail : details.properties()) {
      if (detail.getKey().contains(part)) {
        greatest = Math.max(greatest, detail.getValue().asLong(Usage.UNKNOWN));
      }
    }
    return greatest;
  }

  /** LangChain marks an answer from its cache with a total cost of zero, and no other cost. */
  static boolean isFromCache(JsonNode usage) {
    return usage.path("total_cost").isNumber()
        && usage.get("total_cost").asDouble() == 0
        && !usage.has("input_cost")
        && !usage.has("output_cost");
  }
}
