package dev.turngate.dialect;

import org.jspecify.annotations.Nullable;

/**
 * Token counts, each negative when unknown. Input includes cached tokens, read and written, and
 * output includes reasoning tokens.
 */
public record Usage(long input, long output, long cacheRead, long cacheWrite, long reasoning) {
  public static final long UNKNOWN = -1;
  public static final Usage NONE = new Usage(UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN);

  /** The usage of an answer that came from a local cache. */
  static final Usage FREE = new Usage(0, 0, UNKNOWN, UNKNOWN, UNKNOWN);

  /** This is more than any call uses, and little enough that sums cannot overflow. */
  private static final long MAX_REPORTED = 1L << 36;

  /** Takes counts as an SDK reported them. Many SDKs send all zeroes when they do not know. */
  public static Usage of(long input, long output, long cacheRead, long cacheWrite, long reasoning) {
    var usage =
        new Usage(sane(input), sane(output), sane(cacheRead), sane(cacheWrite), sane(reasoning));
    return usage.input > 0 || usage.output > 0 ? usage : NONE;
  }

  private static long sane(long count) {
    return count < 0 || count > MAX_REPORTED ? UNKNOWN : count;
  }

  /**
   * Adds cached or reasoning tokens in where the figures show that they were reported apart: the
   * reported total needs them, or the part is greater than its whole.
   */
  public Usage reconciled(long reportedTotal) {
    long cached = Math.max(0, add(cacheRead, cacheWrite));
    long thought = Math.max(0, reasoning);
    long missing = reportedTotal < 0 || total() < 0 ? 0 : reportedTotal - total();
    boolean both = missing == cached + thought;
    boolean cachedApart = both || missing == cached || (input >= 0 && cached > input);
    boolean thoughtApart =
        both || (missing == thought && missing != cached) || (output >= 0 && thought > output);
    return isKnown() && cached + thought > 0
        ? new Usage(
            cachedApart ? input + cached : input,
            thoughtApart ? output + thought : output,
            cacheRead,
            cacheWrite,
            reasoning)
        : this;
  }

  /**
   * Returns this usage with a reasoning count that was reported elsewhere, and is part of the
   * output.
   */
  Usage withReasoning(long count) {
    return of(input, output, cacheRead, cacheWrite, Math.max(reasoning, count));
  }

  /** Takes the input as Anthropic and Bedrock report it, which is without cached tokens. */
  public Usage withCacheAdded() {
    return of(add(input, add(cacheRead, cacheWrite)), output, cacheRead, cacheWrite, reasoning);
  }

  /** Returns this usage with the details that another report of the same call has. */
  Usage withDetailsOf(Usage that) {
    return new Usage(
        input,
        output,
        Math.max(cacheRead, that.cacheRead),
        Math.max(cacheWrite, that.cacheWrite),
        Math.max(reasoning, that.reasoning));
  }

  public boolean isKnown() {
    return input >= 0 || output >= 0;
  }

  /** Unknown unless both parts are known. */
  public long total() {
    return input < 0 || output < 0 ? UNKNOWN : input + output;
  }

  /** Returns the sum of the known counts, by which the fuller of two reports is chosen. */
  public long known() {
    return Math.max(0, input) + Math.max(0, output);
  }

  public Usage plus(Usage that) {
    if (!isKnown() || !that.isKnown()) {
      return isKnown() ? this : that;
    }
    return new Usage(
        add(input, that.input),
        add(output, that.output),
        add(cacheRead, that.cacheRead),
        add(cacheWrite, that.cacheWrite),
        add(reasoning, that.reasoning));
  }

  /** What is left without a part. One that is greater than the whole cannot have been in it. */
  public Usage minus(Usage part) {
    if (part.known() > known()) {
      return this;
    }
    return of(
        input - Math.max(0, part.input),
        output - Math.max(0, part.output),
        cacheRead - Math.max(0, part.cacheRead),
        cacheWrite - Math.max(0, part.cacheWrite),
        reasoning - Math.max(0, part.reasoning));
  }

  /** Returns null for a count that is unknown. */
  public static @Nullable Long orNull(long count) {
    return count < 0 ? null : count;
  }

  /** The sum of the counts that are known. */
  public static long add(long one, long other) {
    return one < 0 || other < 0 ? Math.max(one, other) : one + other;
  }
}
