package dev.turngate.dialect;

import com.google.common.collect.ObjectArrays;
import dev.turngate.otlp.Key;

/** The attributes in which a dialect gives its token counts. */
final class UsageKeys {
  private final Key[] input;
  private final Key[] output;
  private final Key[] cacheRead;
  private final Key[] cacheWrite;
  private final Key[] reasoning;
  private final Key[] total;

  /**
   * After the prefix, each argument lists one count's names with spaces between, the best first.
   */
  UsageKeys(
      String prefix,
      String input,
      String output,
      String cacheRead,
      String cacheWrite,
      String reasoning,
      String total) {
    this.input = keys(prefix, input);
    this.output = keys(prefix, output);
    this.cacheRead = keys(prefix, cacheRead);
    this.cacheWrite = keys(prefix, cacheWrite);
    this.reasoning = keys(prefix, reasoning);
    this.total = keys(prefix, total);
  }

  /** The GenAI conventions' names, old, new and misspelt, under any prefix. */
  static UsageKeys standard(String prefix) {
    return new UsageKeys(
        prefix,
        "input_tokens prompt_tokens",
        "output_tokens completion_tokens",
        "cache_read.input_tokens cache_read_input_tokens cached_input_tokens input_cached_tokens"
            + " details.cache_read_tokens details.cache_read_input_tokens cache_read_tokens",
        "cache_creation.input_tokens cache_write.input_tokens cache_creation_input_tokens"
            + " cache_write_input_tokens details.cache_write_tokens details.cache_creation_input_tokens"
            + " cache_write_tokens",
        "reasoning.output_tokens reasoning_tokens reasoning_output_tokens details.reasoning_tokens"
            + " details.thoughts_tokens",
        "total_tokens");
  }

  private UsageKeys(UsageKeys base, Key moreReasoning, Key moreTotal) {
    input = base.input;
    output = base.output;
    cacheRead = base.cacheRead;
    cacheWrite = base.cacheWrite;
    reasoning = ObjectArrays.concat(base.reasoning, moreReasoning);
    total = ObjectArrays.concat(base.total, moreTotal);
  }

  /** Returns these keys with one more whole name for the reasoning count and for the total. */
  UsageKeys or(String reasoningName, String totalName) {
    return new UsageKeys(this, Key.of(reasoningName), Key.of(totalName));
  }

  private static Key[] keys(String prefix, String names) {
    return names.isEmpty() ? new Key[0] : Key.all(prefix, names.split(" ", -1));
  }

  Usage read(Reading span) {
    var all = span.attributes();
    long in = all.count(input);
    long out = all.count(output);
    if (in <= 0 && out <= 0) {
      return Usage.NONE;
    }
    Usage sent =
        Usage.of(in, out, all.count(cacheRead), all.count(cacheWrite), all.count(reasoning));
    if (Usage.add(sent.cacheRead(), sent.cacheWrite()) > 0 && UncachedInput.isOn(span)) {
      return sent.withCacheAdded();
    }
    long sum = all.count(total);
    Usage usage = sent.reconciled(sum);
    long rest = sum - usage.total();
    return rest > 0 && usage.total() >= 0 && usage.reasoning() <= 0 && isGemini(span)
        ? Usage.of(
            usage.input(), usage.output() + rest, usage.cacheRead(), usage.cacheWrite(), rest)
        : usage;
  }

  /** Many instrumentations have Gemini's thinking tokens in the total alone. */
  private static boolean isGemini(Reading span) {
    return (span.get(Fact.MODEL) + " " + span.text(GenAi.REQUEST_MODEL)).contains("gemini");
  }
}
