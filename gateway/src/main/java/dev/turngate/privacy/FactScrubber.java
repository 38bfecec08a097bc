package dev.turngate.privacy;

import com.google.common.collect.Iterables;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Metadata;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Cost;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies a {@link Privacy} to what the gateway has read from the spans of one revision. */
public final class FactScrubber {
  private final Privacy privacy;

  /** This is null if the privacy masks nothing. */
  private final @Nullable DerivedValues derived;

  /** A keyed hash keeps equal values equal, and cannot be used to check a guess. */
  private final HashFunction blind;

  FactScrubber(Privacy privacy, @Nullable DerivedValues derived, HashFunction blind) {
    this.privacy = privacy;
    this.derived = derived;
    this.blind = blind;
  }

  /** Returns the scrubber of {@code content: drop}, for facts that have no digests. */
  public static FactScrubber dropping() {
    return new FactScrubber(Privacy.DROP, null, Hashing.sipHash24());
  }

  public Facts scrub(Facts facts) {
    var words = new Facts.Words();
    for (Fact fact : Fact.values()) {
      words.set(fact, word(fact, facts.get(fact)));
    }
    Map<String, String> metadata =
        facts.metadata().isEmpty()
            ? Map.of()
            : allowed(derived == null ? facts.metadata() : derived.metadata(facts.spanId()));
    boolean showsService = Objects.equals(words.get(Fact.SERVICE), facts.get(Fact.SERVICE));
    return facts
        .with(facts.type(), usage(facts.usage()), metadata, words)
        .withReportedCost(derived != null && derived.hidesCost() ? -1 : facts.reportedCost())
        .withDigests(
            showsService ? facts.origin() : blind(facts.origin()),
            blind(facts.digest()),
            facts.arguments() == 0 ? 0 : blind(facts.arguments()) | 1);
  }

  /**
   * Returns the turn's metadata as it may leave. Under masks, each pair is judged by a span that
   * states it.
   */
  public Map<String, String> metadataOf(Revision revision) {
    Map<String, String> sent = revision.summary().metadata();
    if (derived == null) {
      return allowed(sent);
    }
    Map<String, String> masked = new TreeMap<>();
    for (Facts span :
        Iterables.concat(
            FactsCodec.decode(revision.sources().facts()), FactsCodec.decode(revision.facts()))) {
      derived
          .metadata(span.spanId())
          .forEach(
              (key, value) -> {
                if (sent.containsKey(key) && sent.get(key).equals(span.metadata().get(key))) {
                  masked.merge(key, value, (one, other) -> one.equals(other) ? one : Masker.MASK);
                }
              });
    }
    return allowed(masked);
  }

  /** Returns what may leave of pairs that have been masked, or need no masks. */
  public Map<String, String> allowed(Map<String, String> pairs) {
    Map<String, String> allowed = new TreeMap<>();
    pairs.forEach(
        (key, value) -> {
          if (!privacy.drop() || AllowList.allows(privacy.keep(), key, value)) {
            allowed.put(trim(key), trim(value));
          }
        });
    return allowed;
  }

  /**
   * The error and the metadata are left out, since they come from spans that this revision may
   * lack.
   */
  public Summary scrub(Summary turn, TraceId traceId) {
    return new Summary(
        Objects.requireNonNullElse(
            word(Fact.SESSION_ID, turn.sessionId()), Enriched.SESSION_PREFIX + traceId.hex()),
        Objects.requireNonNullElse(
            word(Fact.TURN_ID, turn.turnId()), Enriched.TURN_PREFIX + traceId.hex()),
        turn.outcome(),
        turn.startNanos(),
        turn.endNanos(),
        usage(turn.usage()),
        derived != null && derived.hidesCost() ? Cost.NONE : turn.cost(),
        Objects.requireNonNullElse(word(Fact.AGENT_ID, turn.agentId()), Masker.MASK),
        word(Fact.AGENT_NAME, turn.agentName()),
        word(Fact.MODEL, turn.model()),
        null,
        turn.figures(),
        Map.of());
  }

  /** Returns the fact's value as it may leave, or null if nothing of it may. */
  public @Nullable String word(Fact fact, @Nullable String value) {
    if (value == null || (privacy.drop() && isDropped(fact, value))) {
      return null;
    }
    String masked = derived == null ? value : derived.text(value);
    return switch (fact) {
      // Masked ids would all be equal, and their sessions would become one.
      case SESSION_ID, TURN_ID, USER_ID -> trim(masked).equals(value) ? value : null;
      case RUN -> masked.equals(value) ? trim(value) : blindRun(value);
      default -> trim(masked);
    };
  }

  private boolean isDropped(Fact fact, String value) {
    return switch (fact) {
      case RUN -> false;
      case ERROR -> true;
      case USER_ID -> !privacy.keep().contains(Metadata.USER);
      default -> !AllowList.isName(value);
    };
  }

  /** A run inside another has the other's name as a prefix, and hashing each part keeps that so. */
  private String blindRun(String run) {
    return Stream.of(run.split("\\|", -1))
        .map(part -> part.isEmpty() ? part : blind.hashUnencodedChars(part).toString())
        .collect(Collectors.joining("|"));
  }

  private Usage usage(Usage usage) {
    return derived != null && derived.hidesUsage() ? Usage.NONE : usage;
  }

  private String trim(String text) {
    return Trim.to(privacy.maxValueBytes(), text);
  }

  private int blind(int digest) {
    return blind.hashInt(digest).asInt();
  }
}
