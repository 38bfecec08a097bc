package dev.turngate.assemble;

import dev.turngate.route.Subject;
import dev.turngate.turn.Step;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** Finds the bytes of a turn's spans, among those that are arriving or in its earlier revisions. */
record SpanLookup(TurnUpdate update, ClosedTurns closed) {
  /** Takes some of the spans at a time, since together they may be large. */
  interface Visitor {
    void accept(List<Span> spans) throws IOException;
  }

  /** Returns the winning version of each of these spans. */
  List<Span> find(Set<Long> spanIds) throws IOException {
    var found = new ArrayList<Span>();
    Stream.concat(update.fresh.stream(), update.changed.stream())
        .filter(span -> spanIds.contains(span.facts().spanId()))
        .forEach(found::add);
    if (found.size() < spanIds.size()) {
      forEachEarlier(spanIds::contains, found::addAll);
    }
    return found;
  }

  /** Visits each wanted span of the earlier revisions once, unless a better version has arrived. */
  void forEachEarlier(LongPredicate wanted, Visitor visitor) throws IOException {
    update.history.forEachSpan(closed, wanted, visitor);
  }

  /** Returns the turn as routes see it. */
  Subject subject(boolean isOpen, boolean hasTop) {
    return new Subject(update.key, update.turn, isOpen, hasTop, this::resource);
  }

  private Map<String, String> resource(Step step) {
    try {
      List<Span> found = find(Set.of(step.id()));
      return found.isEmpty() ? Map.of() : found.get(0).envelope().resourceAttributes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
