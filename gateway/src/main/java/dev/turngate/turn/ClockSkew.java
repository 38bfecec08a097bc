package dev.turngate.turn;

import dev.turngate.dialect.Facts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * Keeps a sender's wrong clock from stretching a turn. Spans that lie over a week from the rest are
 * moved to where their parent starts, and keep their durations and their order. Only the facts
 * change, never a span's bytes.
 */
final class ClockSkew {
  /** A real turn is never silent for this long, with no span covering the time. */
  private static final long MAX_GAP_NANOS = TimeUnit.DAYS.toNanos(7);

  /** A longer span has one wrong end. */
  private static final long MAX_DURATION_NANOS = TimeUnit.DAYS.toNanos(90);

  /** Spans whose times agree with each other, by start. */
  private static final class Group {
    final List<Facts> spans = new ArrayList<>();
    long end;

    long start() {
      return spans.get(0).startNanos();
    }

    boolean isNear(long nanos) {
      return start() - nanos <= MAX_GAP_NANOS && nanos - end <= MAX_GAP_NANOS;
    }
  }

  /**
   * The group to believe. Of two that are equally large, the later is more likely to be dated in
   * the future.
   */
  private static final Comparator<Group> BY_CREDIBILITY =
      Comparator.<Group, Boolean>comparing(group -> Facts.isPlausibleTime(group.start()))
          .thenComparingInt(group -> group.spans.size())
          .thenComparingLong(group -> -group.start());

  private ClockSkew() {}

  /** Returns the spans with their times corrected, in any order. */
  static Collection<Facts> corrected(Collection<Facts> spans) {
    long start = Long.MAX_VALUE;
    long end = 0;
    for (Facts span : spans) {
      if (isTimed(span)) {
        start = Math.min(start, span.startNanos());
        end = Math.max(end, span.endNanos());
      }
    }
    return end - start <= MAX_GAP_NANOS ? spans : correct(spans);
  }

  private static Collection<Facts> correct(Collection<Facts> spans) {
    Map<Long, Facts> byId = new HashMap<>();
    spans.forEach(span -> byId.put(span.spanId(), span));
    List<Group> groups = groups(spans);
    Group believed = groups.stream().max(BY_CREDIBILITY).orElse(null);
    for (Group group : groups) {
      if (believed != null && !group.equals(believed)) {
        Facts parent = byId.get(group.spans.get(0).parentId());
        long shift =
            (parent != null && believed.isNear(parent.startNanos())
                    ? parent.startNanos()
                    : believed.start())
                - group.start();
        group.spans.forEach(
            span ->
                byId.put(
                    span.spanId(),
                    span.withTimes(span.startNanos() + shift, span.endNanos() + shift)));
      }
    }
    for (Facts span : spans) {
      if (isTimed(span) && isOverlong(span)) {
        LongPredicate isRight = believed == null ? Facts::isPlausibleTime : believed::isNear;
        long time =
            LongStream.of(span.startNanos(), span.endNanos())
                .filter(isRight)
                .findFirst()
                .orElse(believed == null ? span.startNanos() : believed.start());
        byId.put(span.spanId(), span.withTimes(time, time));
      }
    }
    return byId.values();
  }

  private static List<Group> groups(Collection<Facts> spans) {
    var groups = new ArrayList<Group>();
    for (Facts span :
        spans.stream()
            .filter(each -> isTimed(each) && !isOverlong(each))
            .sorted(Comparator.comparingLong(Facts::startNanos).thenComparingLong(Facts::spanId))
            .toList()) {
      if (groups.isEmpty() || !groups.get(groups.size() - 1).isNear(span.startNanos())) {
        groups.add(new Group());
      }
      Group group = groups.get(groups.size() - 1);
      group.spans.add(span);
      group.end = Math.max(group.end, span.endNanos());
    }
    return groups;
  }

  private static boolean isTimed(Facts span) {
    return span.isSpan() && span.startNanos() > 0;
  }

  private static boolean isOverlong(Facts span) {
    return span.endNanos() - span.startNanos() > MAX_DURATION_NANOS;
  }
}
