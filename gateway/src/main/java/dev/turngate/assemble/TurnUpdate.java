package dev.turngate.assemble;

import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A turn's arriving spans merged with its history: which are new, which are better versions, and
 * the turn that they all make. It does no I/O.
 */
final class TurnUpdate {
  final TurnKey key;
  final TurnHistory history;

  /** The turn as it was last released, or null if it never was. */
  final @Nullable Turn before;

  final Turn turn;
  final boolean isWhole;

  /** The spans whose ids have not been seen. */
  final List<Span> fresh = new ArrayList<>();

  /** The better versions of spans that were released before. */
  final List<Span> changed = new ArrayList<>();

  /**
   * Whether the spans' source says that the turn was released before, too long ago to be remembered
   * here.
   */
  final boolean isForgotten;

  /** Whether no span has arrived, because the wait for the top is over. */
  final boolean endsWait;

  final int freshSpans;
  final int repeatedSpans;

  /**
   * There must be at least one span, here or in the history. The spans' facts are added to the
   * history's versions.
   */
  TurnUpdate(TurnKey key, List<Span> spans, TurnHistory history) {
    this.key = key;
    this.history = history;
    endsWait = spans.isEmpty();
    Versions versions = history.versions;
    Versions counted = versions.without(history.uncounted);
    before = counted.hasSpans() ? new Turn(key.traceId(), counted) : null;
    Set<Long> forgotten = forgotten(spans, versions);
    isForgotten = !forgotten.isEmpty();
    boolean isNew = versions.size() == 0 && !isForgotten;
    for (Span span : spans) {
      long id = span.facts().spanId();
      (!isNew && (versions.has(id) || forgotten.contains(id)) ? changed : fresh).add(span);
    }
    for (Span span : spans) {
      versions.offer(span.facts());
    }
    if (!isNew || versions.size() < spans.size()) {
      fresh.removeIf(span -> !versions.won(span.facts()));
      changed.removeIf(span -> !versions.won(span.facts()));
    }
    freshSpans = count(fresh);
    repeatedSpans = count(spans) - freshSpans;
    turn = new Turn(key.traceId(), versions);
    isWhole = turn.isWhole();
  }

  /**
   * Returns the spans whose source has handed over an earlier version, which is neither remembered
   * nor here.
   */
  private static Set<Long> forgotten(List<Span> spans, Versions known) {
    Set<Long> ids = new HashSet<>();
    for (Span span : spans) {
      if (span.isUpdate() && !known.has(span.facts().spanId())) {
        ids.add(span.facts().spanId());
      }
    }
    if (!ids.isEmpty()) {
      spans.stream()
          .filter(span -> !span.isUpdate())
          .forEach(span -> ids.remove(span.facts().spanId()));
    }
    return ids;
  }

  private static int count(List<Span> spans) {
    int count = 0;
    for (Span span : spans) {
      count += span.facts().isSpan() ? 1 : 0;
    }
    return count;
  }

  /** Whether every arriving span is a repeat. */
  boolean changesNothing() {
    return fresh.isEmpty() && changed.isEmpty();
  }
}
