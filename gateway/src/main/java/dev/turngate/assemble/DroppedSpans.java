package dev.turngate.assemble;

import com.google.common.collect.Lists;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Slice;
import dev.turngate.process.Dropped;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * The spans of one trace that a filter dropped. Their children move up to the nearest span that was
 * kept.
 */
final class DroppedSpans {
  private static final int MAX_REMEMBERED = 1000;

  /** A longer line of dropped spans is taken for a cycle. */
  private static final int MAX_DEPTH = 1000;

  private final Map<Long, Dropped> byId = new LinkedHashMap<>();

  void add(Slice encoded) {
    Dropped.forEach(encoded, this::add);
  }

  void add(DroppedSpans others) {
    others.byId.values().forEach(this::add);
  }

  private void add(Dropped span) {
    if (byId.size() < Versions.MAX_SPANS) {
      byId.put(span.spanId(), span);
    }
  }

  /** Returns the ones that a late span is most likely to need: the tops, and then the latest. */
  Slice encode() {
    return byId.isEmpty()
        ? Slice.EMPTY
        : Dropped.encode(
            Lists.reverse(List.copyOf(byId.values())).stream()
                .sorted(
                    Comparator.comparing(span -> span.parentId() != 0 && !span.hasRemoteParent()))
                .limit(MAX_REMEMBERED)
                .toList());
  }

  /**
   * Returns the arriving spans and the earlier ones that lose their parent, each under its new one.
   */
  List<Span> reparent(List<Span> arriving, TurnHistory history, ClosedTurns closed)
      throws IOException {
    if (byId.isEmpty()) {
      return arriving;
    }
    var spans = new ArrayList<>(arriving);
    LongPredicate isOrphan = id -> byId.containsKey(history.versions.get(id).parentId());
    if (history.versions.anyMatch(facts -> isOrphan.test(facts.spanId()))) {
      history.forEachSpan(
          closed, isOrphan, earlier -> earlier.forEach(span -> spans.add(span.copy())));
    }
    spans.replaceAll(this::reparent);
    return spans;
  }

  private Span reparent(Span span) {
    Facts facts = span.facts();
    Dropped parent;
    for (int i = 0; i < MAX_DEPTH && (parent = byId.get(facts.parentId())) != null; i++) {
      facts =
          facts.movedUpTo(
              parent.parentId(),
              parent.parentId() != 0 && (parent.hasRemoteParent() || facts.remoteParent()));
    }
    Facts moved = facts;
    return moved.parentId() == span.facts().parentId()
        ? span
        : span.with(moved)
            .with(
                () -> {
                  Item item = span.item();
                  return item.bytes().length() == 0
                      ? Slice.EMPTY
                      : item.withParent(moved.parentId(), moved.remoteParent()).bytes();
                });
  }
}
