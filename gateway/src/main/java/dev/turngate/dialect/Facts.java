package dev.turngate.dialect;

import dev.turngate.price.Price;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the rules about a turn may know of one span. It is read once and travels with the span.
 *
 * @param spanId 0 if these are facts of the trace itself, which came without a span
 * @param parentId 0 for none
 * @param origin differs between spans of different services or instrumentations
 * @param bytes the span's size as sent
 * @param digest differs between versions of the span
 * @param revision when it was fetched from a source whose spans change, or else 0; and one more for
 *     each parent that it has lost
 * @param arguments for a tool, a digest of its arguments; 0 if they are not known
 * @param price of its model, when the span was read
 * @param reportedCost what the span says that it cost, in billionths of a dollar; negative if it
 *     does not say
 * @param sessionRank the place of its session key in the user's list
 */
public record Facts(
    long spanId,
    long parentId,
    ParentLink parentLink,
    long startNanos,
    long endNanos,
    int origin,
    int bytes,
    int digest,
    long revision,
    int arguments,
    @Nullable Price price,
    long reportedCost,
    SpanType type,
    boolean failed,
    Usage usage,
    Coverage coverage,
    int sessionRank,
    Map<String, String> metadata,
    Words words) {

  /** Among versions of one span the greatest counts, so their order of arrival cannot matter. */
  public static final Comparator<Facts> BY_VERSION =
      Comparator.comparingLong(Facts::revision)
          .thenComparingLong(facts -> facts.usage.known())
          .thenComparingLong(Facts::endNanos)
          .thenComparingInt(Facts::bytes)
          .thenComparingInt(Facts::digest)
          .thenComparing(Facts::parentLink);

  /**
   * The most pairs of metadata that a session shows, and that a span or a turn has beside the
   * standard ones.
   */
  public static final int MAX_METADATA = 16;

  private static final int MIN_RESPONSE_ID_CHARS = 16;

  /** The same span, as something else is known of it. */
  public Facts with(
      SpanType newType, Usage newUsage, Map<String, String> newMetadata, Words newWords) {
    return new Facts(
        spanId,
        parentId,
        parentLink,
        startNanos,
        endNanos,
        origin,
        bytes,
        digest,
        revision,
        arguments,
        price,
        reportedCost,
        newType,
        failed,
        newUsage,
        coverage,
        sessionRank,
        newMetadata,
        newWords);
  }

  /** Returns the facts of a model call that another trace counts. */
  public Facts asRepeat() {
    return new Facts(
        spanId,
        parentId,
        parentLink,
        startNanos,
        endNanos,
        origin,
        bytes,
        digest,
        revision,
        arguments,
        price,
        -1,
        SpanType.OTHER,
        failed,
        Usage.NONE,
        Coverage.REPEAT,
        sessionRank,
        metadata,
        words);
  }

  /**
   * Returns the id of a generation's response, unless that is too short to be unique, or masked.
   */
  public static @Nullable String usableResponseId(Words words) {
    String id = words.get(Fact.RESPONSE_ID);
    return id == null || id.length() < MIN_RESPONSE_ID_CHARS || id.indexOf('[') >= 0 ? null : id;
  }

  public Facts withReportedCost(long newCost) {
    return new Facts(
        spanId,
        parentId,
        parentLink,
        startNanos,
        endNanos,
        origin,
        bytes,
        digest,
        revision,
        arguments,
        price,
        newCost,
        type,
        failed,
        usage,
        coverage,
        sessionRank,
        metadata,
        words);
  }

  public Facts withDigests(int newOrigin, int newDigest, int newArguments) {
    return new Facts(
        spanId,
        parentId,
        parentLink,
        startNanos,
        endNanos,
        newOrigin,
        bytes,
        newDigest,
        revision,
        newArguments,
        price,
        reportedCost,
        type,
        failed,
        usage,
        coverage,
        sessionRank,
        metadata,
        words);
  }

  public Facts withTimes(long newStartNanos, long newEndNanos) {
    return new Facts(
        spanId,
        parentId,
        parentLink,
        newStartNanos,
        newEndNanos,
        origin,
        bytes,
        digest,
        revision,
        arguments,
        price,
        reportedCost,
        type,
        failed,
        usage,
        coverage,
        sessionRank,
        metadata,
        words);
  }

  public Facts withParentLink(ParentLink newLink) {
    return withParent(parentId, newLink, revision);
  }

  /** Returns a later version of the span, whose parent was dropped. */
  public Facts movedUpTo(long newParentId, boolean isRemote) {
    return withParent(newParentId, isRemote ? ParentLink.REMOTE : ParentLink.LOCAL, revision + 1);
  }

  private Facts withParent(long newParentId, ParentLink newLink, long newRevision) {
    return new Facts(
        spanId,
        newParentId,
        newLink,
        startNanos,
        endNanos,
        origin,
        bytes,
        digest,
        newRevision,
        arguments,
        price,
        reportedCost,
        type,
        failed,
        usage,
        coverage,
        sessionRank,
        metadata,
        words);
  }

  public boolean remoteParent() {
    return parentLink == ParentLink.REMOTE;
  }

  /** Whether the time is in the years 2020 to 2059. */
  public static boolean isPlausibleTime(long nanos) {
    return nanos >= 1_577_836_800_000_000_000L && nanos < 2_840_140_800_000_000_000L;
  }

  public boolean isSpan() {
    return spanId != 0;
  }

  public @Nullable String get(Fact fact) {
    return words.get(fact);
  }

  /** A value for some of the {@link Fact}s. */
  @SuppressWarnings("EnumOrdinal")
  public static final class Words {
    private static final int COUNT = Fact.values().length;

    private final @Nullable String[] values = new String[COUNT];

    public @Nullable String get(Fact fact) {
      return values[fact.ordinal()];
    }

    /** Returns the values that are set. */
    public Stream<String> stream() {
      return Arrays.stream(values).filter(Objects::nonNull);
    }

    /** Call this only while the facts are being put together. */
    public void set(Fact fact, @Nullable String value) {
      values[fact.ordinal()] = value;
    }

    /** These words, with the gaps filled from others. */
    public Words or(Words others) {
      var merged = new Words();
      Arrays.setAll(merged.values, i -> values[i] == null ? others.values[i] : values[i]);
      return merged;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Words that && Arrays.equals(values, that.values);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(values);
    }

    @Override
    public String toString() {
      return Arrays.toString(values);
    }
  }
}
